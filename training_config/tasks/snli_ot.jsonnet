// Every word of the hypothesis must be covered; the premise may say more.
(import '../lib/tasks.libsonnet').snli({ solver: 'unbalanced' })
