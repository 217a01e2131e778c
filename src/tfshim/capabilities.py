"""What each release can do. Outside the fixes' own ranges and rows, no other file names a version.

Each row has the first Terraform release, the first OpenTofu release if it is not the very first,
and where it can be seen, below https://github.com/hashicorp/terraform/blob/vRELEASE/.
"""

from tfshim.records import NamedTuple


class Since(NamedTuple):
    terraform: str | None  # None means never
    tofu: str | None = "0"


# Asking and applying.
ASKS_BEFORE_APPLY = Since("0.11")  # command/apply.go
REJECTS_UNFINISHED_INPUT = Since("0.15")  # command/ui_input.go
SKIPS_AN_EMPTY_DESTROY = Since("0.15")  # backend/local/backend_apply.go
SHOWS_PLAN_UNASKED = Since("0.15.4")  # internal/backend/local/backend_apply.go
PLANS_TELL_THEIR_MODE = Since("0.15.4")  # internal/plans/internal/planproto/planfile.proto
PLANS_TELL_WHAT_FORCES = Since("0.15.3")  # command/jsonplan/plan.go
EXPLAINS_EVERY_DELETION = Since("1.3")  # internal/terraform/node_resource_plan_orphan.go
HEARS_INTERRUPTS_ITSELF = Since("1.1")  # main.go, where a launcher stood before
LEAVES_EMPTY_MODULES = Since("0.12.19")  # terraform/eval_state.go; gone again in the next release

# The command line.
CHDIR = Since("0.14")  # main.go
NO_DIRECTORY_OPERAND = Since("0.15")  # command/command.go
INIT_TAKES_A_DIRECTORY = Since("0.10")  # command/init.go, where the operand was a source to copy
MIGRATE_STATE_FLAG = Since("0.15.4")  # internal/command/init.go
REJECTS_UNUSED_BACKUP_FLAGS = Since("1.1")  # internal/command/state_mv.go
VARIABLES_FOR_EVERY_COMMAND = Since("1.15", tofu="1.8")  # internal/command/state_pull.go
VARIABLES_IN_BACKEND = Since(None, tofu="1.8")  # OpenTofu's internal/configs/static_evaluator.go
CHECKS_AUTOMATIC_VARIABLES = Since(None, tofu="1.11")  # OpenTofu's internal/tofu/context_apply.go

# The language, and what came with it: typed values, state format 4, zipped plans, `show -json`.
HCL2 = Since("0.12")  # command/show.go, states/statefile/version4.go
LOCK_FILE = Since("0.14")  # command/meta_dependencies.go
REJECTS_LEGACY_FORMS = Since("0.15")  # CHANGELOG.md: list(), map(), quoted types, ["*"]
MOVED_BLOCKS = Since("1.1")  # internal/configs/moved.go
LANGUAGE_BLOCK = Since(None, tofu="1.12")  # OpenTofu's internal/configs/diagnostics.go
IMPORT_BLOCKS = Since("1.5")  # internal/configs/import.go

# State.
UNLOCKS_HTTP_BY_ID = Since(None, tofu="1.10")  # OpenTofu's backend/remote-state/http/client.go
PUSH_TAKES_LOCK_FLAGS = Since("0.11.12")  # command/state_push.go
PUSH_NEEDS_A_HIGHER_SERIAL = Since("0.12")  # states/statemgr/migrate.go
STATE_FLAG_BEATS_THE_BACKEND = Since("0.12")  # backend/local/backend.go
REFRESH_KNOWS_WORKSPACES = Since("0.13")  # command/refresh.go
PROVIDER_SOURCES = Since("0.13")  # states/statefile/version4.go, which also drops `each`
TAINT_KNOWS_WORKSPACES = Since("0.14")  # command/taint.go
READS_NEWER_STATE = Since("0.14")  # states/statefile/read.go
UPGRADES_WITHOUT_REFRESH = Since("1.0")  # internal/terraform/node_resource_plan_instance.go
SHOWS_PLANS_OF_ANY_STATE = Since("1.1")  # internal/command/show.go
NO_S3_LOCK_TABLE = Since("0.13")  # backend/remote-state/s3/backend.go
S3_ROLE_IS_NESTED = Since("1.10", tofu=None)  # internal/backend/remote-state/s3/backend.go

# What scripts read.
NO_OUTPUTS_IS_A_WARNING = Since("0.12.14")  # command/output.go
QUOTED_OUTPUT = Since("0.14")  # command/output.go
QUOTED_CONSOLE = Since("0.14")  # repl/format.go
REWORDED_EMPTY_PLAN = Since("0.15.4")  # internal/command/views/plan.go
SENSITIVE_VARIABLES = Since("0.14")  # configs/named_values.go
JSON_HAS_EVERY_MODULE = Since("0.15")  # command/jsonstate/state.go
PLAN_JSON_MARKS_EVERY_SECRET = Since("0.15.2")  # command/jsonplan/plan.go
STATE_JSON_MARKS_EVERY_SECRET = Since("1.4.6")  # internal/command/jsonstate/state.go
SIMPLIFIED_GRAPH = Since("1.7", tofu=None)  # internal/command/graph.go
EVENT_FORMAT = "1.0"  # of -json, as far as the shim's own events use it

BUILT_FOR_APPLE_SILICON = Since("1.0.2")  # CHANGELOG.md

# The last patch of each minor release of Terraform, as far as the catalogue knows.
LAST_PATCHES = """0.11.15 0.12.31 0.13.7 0.14.11 0.15.5 1.0.11 1.1.9 1.2.9 1.3.10 1.4.7 1.5.7 1.6.6
1.7.5 1.8.5 1.9.8 1.10.5 1.11.4 1.12.2 1.13.5 1.14.9 1.15.9""".split()  # noqa: SIM905
LAST_TOFU_PATCHES = ("1.6.3", "1.7.10", "1.8.11", "1.9.4", "1.10.10", "1.11.14", "1.12.6")
