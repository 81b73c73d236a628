site_name: allennlp_dgot
site_description: Paraphrases and duplicates in domains that a model was never trained on
use_directory_urls: false

theme:
  name: material
  font: false  # The site loads nothing from other hosts.
  features: [content.code.copy, navigation.sections]

validation:
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn

markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            filters: ["!^_"]
            members_order: source
            separate_signature: true
            show_root_heading: true
            show_source: false

nav:
  - Home: index.md
  - Tutorials:
      - tutorials/spreadsheet.md
      - tutorials/catalogues.md
      - tutorials/training-set.md
      - tutorials/triage.md
      - tutorials/own-corpora.md
      - tutorials/new-head.md
  - How-to guides:
      - install.md
      - using.md
      - duplicates.md
      - deleting.md
      - questions.md
      - columns.md
      - review.md
      - adapt.md
      - research.md
      - benchmark.md
  - Explanations:
      - ready.md
      - lists.md
      - results.md
      - encoders.md
      - gapx.md
      - performance.md
  - Reference:
      - glossary.md
      - files.md
      - folders.md
      - serve.md
      - models.md
      - data.md
      - sinkhorn.md
      - Python API:
          - api/index.md
          - api/scoring.md
          - api/duplicates.md
          - api/labels.md
          - api/files.md
          - api/research.md
