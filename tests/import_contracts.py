"""A contract for import-linter, whose own wildcards cannot match the start of a name."""

from importlinter import Contract, ContractCheck, output


def may_import(importer, module):
    package = module.rpartition("._")[0]
    return f"{importer}.".startswith(f"{package}.")


class PrivateModules(Contract):
    """`a.b._c` may be imported only from within `a.b`."""

    def check(self, graph, verbose):
        broken = [
            f"{importer} -> {module}"
            for module in sorted(graph.modules)
            if "._" in module
            for importer in sorted(graph.find_modules_that_directly_import(module))
            if not may_import(importer, module)
        ]
        return ContractCheck(kept=not broken, metadata={"imports": broken})

    def render_broken_contract(self, check):
        for line in check.metadata["imports"]:
            output.print_error(line)
