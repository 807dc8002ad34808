"""Validates the API requests that the tests recorded against GitHub's OpenAPI description.

Usage: validate_requests.py DESCRIPTION.json FOLDER

The fake GitHub fills FOLDER when ACS_TEST_REQUESTS_DIR names it. This is stricter than the
description in one way: a query parameter or a top-level field that it does not list is an error,
because GitHub would ignore a misspelt one in silence.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from openapi_schema_validator import OAS30Validator

Json = dict[str, Any]

# These hold slashes, whether or not the description marks them.
MULTI_SEGMENT = {"ref", "path", "branch", "basehead", "tree_sha"}


@dataclass
class Operation:
    method: str
    template: str
    pattern: re.Pattern[str]
    spec: Json


class Description:
    def __init__(self, document: Json) -> None:
        self.document = document
        self.operations = [
            Operation(method.upper(), template, path_pattern(template), spec)
            for template, methods in document["paths"].items()
            for method, spec in methods.items()
            if "operationId" in spec
        ]
        # The template with the most fixed text wins: /issues/comments/1 over /issues/{n}/{...}.
        self.operations.sort(key=lambda found: -len(re.sub(r"\{.*?\}", "", found.template)))

    def resolve(self, node: Json) -> Json:
        if "$ref" not in node:
            return node
        target = self.document
        for key in node["$ref"].split("/")[1:]:
            target = target[key]
        return self.resolve(target)

    def violations(self, schema: Json, value: object) -> Iterator[str]:
        validator = OAS30Validator(
            {**schema, "components": self.document["components"]},
            format_checker=OAS30Validator.FORMAT_CHECKER,
        )
        for error in validator.iter_errors(value):
            yield f"{error.json_path}: {error.message[:200]}"

    def check(self, request: Json) -> tuple[str, list[str]]:
        """Returns the operation's id and what is wrong with the request."""
        # GitHub's own links and redirects name a repository by id.
        path = re.sub(r"^/repositories/\d+", "/repos/owner/name", request["path"])
        for operation in self.operations:
            if operation.method == request["method"] and (match := operation.pattern.fullmatch(path)):
                given = {("path", name): unquote(text) for name, text in match.groupdict().items()}
                given |= {("query", name): text for name, text in request["query"]}
                problems = [*self.check_parameters(operation, given), *self.check_body(operation, request["body"])]
                return operation.spec["operationId"], problems
        return "unknown", ["no such operation"]

    def check_parameters(self, operation: Operation, given: dict[tuple[str, str], str]) -> Iterator[str]:
        declared = {
            (parameter["in"], parameter["name"].replace("-", "_")): parameter
            for parameter in map(self.resolve, operation.spec.get("parameters", []))
        }
        for key, parameter in declared.items():
            if parameter.get("required") and key not in given:
                yield f"parameter {key[1]} is missing"
        for key, text in given.items():
            if key not in declared:
                yield f"parameter {key[1]} is not described"
                continue
            schema = self.resolve(declared[key]["schema"])
            is_literal = schema.get("type") in ("integer", "boolean") and re.fullmatch(r"\d+|true|false", text)
            for violation in self.violations(schema, json.loads(text) if is_literal else text):
                yield f"parameter {key[1]}{violation[1:]}"

    def check_body(self, operation: Operation, body: Json | None) -> Iterator[str]:
        declared = operation.spec.get("requestBody")
        if declared is None:
            if body:
                yield "the operation takes no body"
        elif body is None:
            if declared.get("required"):
                yield "the body is missing"
        else:
            schema = self.resolve(declared["content"]["application/json"]["schema"])
            yield from self.violations(schema, body)
            if "properties" in schema:
                yield from (f"field {name} is not described" for name in body if name not in schema["properties"])


def path_pattern(template: str) -> re.Pattern[str]:
    def group(match: re.Match[str]) -> str:
        name = match[1].replace("-", "_")
        return f"(?P<{name}>{'.*' if name in MULTI_SEGMENT else '[^/]+'})"

    return re.compile(re.sub(r"\{(.+?)\}", group, template))


def main(description_path: str, folder: str) -> int:
    description = Description(json.loads(Path(description_path).read_text(encoding="utf-8")))
    operations: Counter[str] = Counter()
    failures: dict[str, str] = {}
    checked: dict[str, tuple[str, list[str]]] = {}
    for file in sorted(Path(folder).glob("*.jsonl")):
        for line in file.read_bytes().splitlines():
            request = json.loads(line)
            key = json.dumps([request[field] for field in ("method", "path", "query", "body")])
            if key not in checked:
                checked[key] = description.check(request)
            operation, problems = checked[key]
            operations[operation] += 1
            for problem in problems:
                failures.setdefault(f"{operation}: {problem}", f"{request['method']} {request['path']} in {file.name}")
    for failure, example in failures.items():
        print(f"{failure}\n    {example}")
    print(f"{operations.total()} requests to {len(operations)} operations, {len(failures)} violations")
    return 1 if failures or not operations else 0


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], sys.argv[2]))
