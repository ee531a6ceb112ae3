"""The four model APIs: how each request becomes a `ModelRequest`, and how a call or a closing word is sent back."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from harnessc_targets.spec.probe import Json, Message, ModelRequest, OfferedTool, ToolCall

CLOSING_WORD = "done"
ROLES: dict[str, Literal["system", "user", "assistant", "tool"]] = {
    "system": "system",
    "developer": "system",
    "assistant": "assistant",
    "model": "assistant",
    "tool": "tool",
}
LABELS = {"type", "cache_control", "id", "tool_use_id", "call_id"}


@dataclass(frozen=True)
class Api:
    path: re.Pattern[str]
    messages: Callable[[Json], Iterator[Message]]
    # From (call or None, its id, model): the whole answer, and the same as a stream of events.
    answer: Callable[[ToolCall | None, str, str], tuple[Json, list[Json | str]]]

    def read(self, path: str, body: Json) -> ModelRequest:
        in_path = re.search(r"/models/([^:]+):", path)
        declared = [body, *(item for item in body.get("input", ()) if isinstance(item, dict))]
        tools = {tool.name: tool for holder in declared for tool in _tools(holder.get("tools") or [])}
        return ModelRequest(in_path[1] if in_path else body.get("model", ""), tuple(self.messages(body)), tools)


def _text(content: Any) -> str:
    """All the text in a string, a content block, or any nesting of them."""
    if isinstance(content, dict):
        content = [value for key, value in content.items() if key not in LABELS]
    if isinstance(content, list):
        return "\n".join(filter(None, map(_text, content)))
    return content if isinstance(content, str) else ""


def _tools(declarations: list[Json]) -> Iterator[OfferedTool]:
    for declaration in declarations:
        tool = declaration.get("function") or declaration.get("custom") or declaration
        if group := tool.get("functionDeclarations") or tool.get("tools"):
            yield from _tools(group)
        else:
            schema = tool.get("input_schema") or tool.get("parameters") or tool.get("parametersJsonSchema") or {}
            yield OfferedTool(tool.get("name") or tool.get("type", ""), tool.get("description") or "", schema)


def _said(role: str, content: Any) -> Message:
    return Message(ROLES.get(role, "user"), _text(content))


def _anthropic_messages(body: Json) -> Iterator[Message]:
    yield _said("system", body.get("system"))
    for message in body["messages"]:
        content = message["content"]
        for block in content if isinstance(content, list) else [{"text": content}]:
            yield _said("tool" if block.get("type") == "tool_result" else message["role"], block)


def _anthropic_answer(call: ToolCall | None, call_id: str, model: str) -> tuple[Json, list[Json | str]]:
    block: Json = {"type": "text", "text": CLOSING_WORD}
    opening: Json = {**block, "text": ""}
    delta = {"type": "text_delta", "text": CLOSING_WORD}
    if call:
        block = {"type": "tool_use", "id": call_id, "name": call.name, "input": call.arguments}
        opening = {**block, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": model, "usage": usage}
    return {**message, **stop, "content": [block]}, [
        {"type": "message_start", "message": {**message, "content": []}},
        {"type": "content_block_start", "index": 0, "content_block": opening},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def _chat_messages(body: Json) -> Iterator[Message]:
    return (_said(message["role"], message.get("content")) for message in body["messages"])


def _chat_answer(call: ToolCall | None, call_id: str, model: str) -> tuple[Json, list[Json | str]]:
    message: Json = {"role": "assistant", "content": CLOSING_WORD}
    if call:
        made: Json = {"type": "function", "function": {"name": call.name, "arguments": json.dumps(call.arguments)}}
        if isinstance(call.arguments, str):
            made = {"type": "custom", "custom": {"name": call.name, "input": call.arguments}}
        message = {"role": "assistant", "tool_calls": [{"index": 0, "id": call_id, **made}]}
    stop = {"index": 0, "finish_reason": "tool_calls" if call else "stop"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    chunk = {"id": f"chat_{call_id}", "object": "chat.completion.chunk", "created": 1, "model": model}
    return {**chunk, "object": "chat.completion", "choices": [{**stop, "message": message}], "usage": usage}, [
        {**chunk, "choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        {**chunk, "choices": [{**stop, "delta": {}}], "usage": usage},
        "[DONE]",
    ]


def _responses_messages(body: Json) -> Iterator[Message]:
    yield _said("system", body.get("instructions"))
    for item in body["input"]:
        kind = item.get("type", "")
        if kind.endswith("_output"):
            yield _said("tool", item.get("output"))
        elif kind.endswith("_call"):
            yield _said("assistant", "")
        elif "content" in item:
            yield _said(item.get("role", "user"), item["content"])


def _responses_answer(call: ToolCall | None, call_id: str, model: str) -> tuple[Json, list[Json | str]]:
    item: Json = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": CLOSING_WORD}]}
    if call:
        item = {"call_id": call_id, "name": call.name, **({"namespace": call.namespace} if call.namespace else {})}
        if isinstance(call.arguments, str):
            item |= {"type": "custom_tool_call", "input": call.arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(call.arguments)}
    response = {"id": f"resp_{call_id}", "model": model, "status": "completed", "output": [item]}
    return response, [
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": response},
    ]


def _gemini_messages(body: Json) -> Iterator[Message]:
    yield _said("system", body.get("systemInstruction", {}).get("parts"))
    for content in body["contents"]:
        for part in content["parts"]:
            if result := part.get("functionResponse"):
                yield _said("tool", result.get("response"))
            else:
                yield _said(content.get("role", "user"), part.get("text"))


def _gemini_answer(call: ToolCall | None, call_id: str, model: str) -> tuple[Json, list[Json | str]]:
    part = {"functionCall": {"name": call.name, "args": call.arguments}} if call else {"text": CLOSING_WORD}
    whole = {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    return whole, [whole]


APIS = (
    Api(re.compile(r"/messages(\?|$)"), _anthropic_messages, _anthropic_answer),
    Api(re.compile(r"/chat/completions(\?|$)"), _chat_messages, _chat_answer),
    Api(re.compile(r"/responses(\?|$)"), _responses_messages, _responses_answer),
    Api(re.compile(r":(streamG|g)enerateContent"), _gemini_messages, _gemini_answer),
)


def event_stream(events: list[Json | str]) -> str:
    def frame(event: Json | str) -> str:
        if isinstance(event, str):
            return f"data: {event}\n\n"
        return (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"

    return "".join(map(frame, events))
