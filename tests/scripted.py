"""An OpenAI-compatible model that plays a script. It tests what surrounds a model, never how well one answers."""

import json


def call(tool, /, **args):
    return {"name": tool, "arguments": json.dumps(args)}


class ScriptedModel:
    """Each reply is text, a `call`, a list of calls, or a function of the request that gives one. The last repeats."""

    def __init__(self, world):
        self.url = f"{world.url}/model/v1"
        self.play("No script.")
        world.serve(r"^model/v1/chat/completions", self._reply)

    def play(self, *script):
        self.script, self.requests = script, []

    def _reply(self, request):
        asked = json.loads(request.body)
        reply = self.script[min(len(self.requests), len(self.script) - 1)]
        self.requests.append(asked)
        reply = reply(asked) if callable(reply) else reply
        if isinstance(reply, str):
            whole, finish = {"content": reply}, "stop"
            pieces = [{"content": reply[start : start + 12]} for start in range(0, len(reply) or 1, 12)]
        else:
            calls = [
                {"index": index, "id": f"call_{len(self.requests)}_{index}", "type": "function", "function": function}
                for index, function in enumerate(reply if isinstance(reply, list) else [reply])
            ]
            whole, finish = {"tool_calls": calls}, "tool_calls"
            pieces = [whole]
        head = {"id": f"reply_{len(self.requests)}", "model": asked["model"], "created": 0}
        sent = len(request.body) // 4
        usage = {"prompt_tokens": sent, "completion_tokens": 10, "total_tokens": sent + 10}
        if not asked.get("stream"):
            choice = {"index": 0, "message": {"role": "assistant", "content": None, **whole}, "finish_reason": finish}
            return {**head, "choices": [choice], "usage": usage}
        chunks = [{**head, "choices": [{"index": 0, "delta": {"role": "assistant", **piece}}]} for piece in pieces]
        chunks.append({**head, "choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage})
        events = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"
        return 200, events, {"Content-Type": "text/event-stream"}
