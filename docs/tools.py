"""Write tools.md from the tools' definitions: python docs/tools.py"""

from pathlib import Path

from sql_market_agent import Assistant
from sql_market_agent.store.views import VIEWS

OPENING = """# Tools

Each tool is a slash command, a name for `Assistant.call`, a LangChain tool and an MCP tool.
`python docs/tools.py` writes this page from their definitions.
In most slash commands an argument can also be named: `period="Q3 2023"`.
"""


def kind(argument):
    if "enum" in argument:
        return ", ".join(f"`{choice}`" for choice in argument["enum"])
    return f"list of {kind(argument['items'])}" if "items" in argument else argument.get("type", "any")


def section(tool):
    schema = tool.schema()
    rows = [
        f"| `{name}`{' (required)' * (name in schema.get('required', ()))} | {kind(argument)} | "
        + argument.get("description", "").replace("|", "\\|")
        + " |"
        for name, argument in schema["properties"].items()
    ]
    examples = ["```", *tool.examples, "```"]
    table = ["| argument | type | notes |", "|---|---|---|", *rows]
    return "\n".join([f"## {tool.name}", "", tool.description, "", *examples, "", *table, ""])


def view(view):
    columns = ", ".join(f"`{column.name}`" for column in view.select(None).selected_columns)
    return f"### {view.name}\n\n{view.meaning}\n\nColumns: {columns}.\n"


def page():
    return "\n".join([OPENING, *map(section, Assistant().toolbox.values()), "## Tables in SQL\n", *map(view, VIEWS)])


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page(), "utf-8")
