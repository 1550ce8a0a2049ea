import asyncio
import os
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters


def converse(calls, *options):
    """Start `market-agent mcp`, and make each call through the official client."""
    command = str(Path(sys.executable).with_name("market-agent"))
    server = StdioServerParameters(
        command=command, args=["mcp", "--as-of", "2025-06-30", *options], env=dict(os.environ)
    )

    async def run():
        async with Client(server) as client:
            return (await client.list_tools()).tools, [await client.call_tool(*call) for call in calls]

    return asyncio.run(run())


def test_another_assistant_gets_the_tools_with_sources_and_a_shared_thread(assistant):
    asked = {"companies": ["acme robotics"], "period": "2024", "metrics": ["total_return"]}
    calls = [("prices", asked), ("calculator", {"expression": "$2,500 * r1"}), ("prices", {"companies": ["NOPEX"]})]
    tools, (found, worked, failed) = converse(calls)
    expected = assistant.call("prices", **asked).to_dict()["figures"]
    assert [tool.name for tool in tools] == list(assistant.toolbox)
    assert found.structured_content["figures"] == expected
    assert "ACME adjusted close, 2023-12-29" in found.content[0].text
    assert worked.structured_content["figures"][0]["value"] == pytest.approx(2500 * expected[0]["value"])
    assert failed.is_error
    assert "NOPEX" in failed.content[0].text


def test_it_can_name_only_offered_files_and_the_secs_addresses(world, tmp_path):
    for name in ("offered", "private"):
        (tmp_path / f"{name}.txt").write_text(f"The {name} plan is to build more robots.")
    sources = ["offered.txt", str(tmp_path / "private.txt"), "https://notes.example/report.htm"]
    calls = [("filing", {"source": source, "query": "robots"}) for source in sources]
    _, (offered, private, address) = converse(calls, "--file", "offered.txt")
    assert "offered plan" in offered.content[0].text
    assert private.is_error
    assert address.is_error
    assert world.asked("notes.example") == []
