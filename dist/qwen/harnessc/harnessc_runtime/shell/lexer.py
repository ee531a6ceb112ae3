"""Splits POSIX shell text into statements, in one pass. Nothing is expanded or run."""

from __future__ import annotations

import re

MAX_DEPTH = 16
MAX_STEPS = 200_000  # Words, operators, quotes and expansions. A here-document's plain text is one step.
SUBSTITUTION = "$()"  # Stands in a word for a command's output; the command itself becomes a statement.

_PLAIN = re.compile(r"""[^ \t\r\n;&|()<>'"\\$`]+""")
_OPERATORS = ("<<<", "<<-", "&>>", "&&", "||", "|&", ";;", "<<", ">>", ">&", "<&", "<>", ">|", "&>")
_QUOTED_TEXT = r'[^"\\$`]+'
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


class Word(str):
    """An argument with its quotes removed."""

    quoted = False
    expands = False  # Holds a variable or a substitution, so its value is unknown.
    globs = False  # Holds an unquoted *, ?, [ or brace list.


class Redirect:
    """`operator` has no descriptor number. `body` is the text of a here-document or here-string."""

    def __init__(self, operator: str, target: Word) -> None:
        self.operator = operator
        self.target = target
        self.body = str(target) if operator == "<<<" else ""


class Statement:
    def __init__(self, joiner: str = "", subshell: tuple[int, ...] = ()) -> None:
        self.joiner = joiner
        self.subshell = subshell
        self.words: list[Word] = []
        self.redirects: list[Redirect] = []


class TooComplex(Exception):
    pass


class Findings:
    """What is true of a whole line, including the scripts quoted inside it."""

    steps = 0
    closed = True  # Every quote, bracket and substitution was closed.
    substitutes = False  # It runs or computes something to make an argument.
    backgrounds = False  # It leaves something running with `&`.
    subshell: tuple[int, ...] = ()  # While reading: a number for each subshell, substitution or script around the text.

    def step(self, depth: int) -> None:
        self.steps += 1
        if self.steps > MAX_STEPS or depth > MAX_DEPTH:
            raise TooComplex

    def enter(self) -> None:
        self.step(len(self.subshell))
        self.subshell += (self.steps,)


class Lexer:
    def __init__(self, text: str, depth: int, findings: Findings, statements: list[Statement]) -> None:
        self.text = text
        self.at = 0
        self.depth = depth
        self.findings = findings
        self.statements = statements
        self.heredocs: list[Redirect] = []
        self.expanded = False  # In the word being read.

    def read(self, until_bracket: bool = False) -> None:
        findings, outer = self.findings, self.findings.subshell
        if self.depth:
            findings.enter()
        statement = Statement("", findings.subshell)
        brackets = cases = arithmetic = 0  # The last is how many brackets were open at `((`, where `<<` is a shift.
        while True:
            operator = self._fill(statement, has_documents=not arithmetic)
            findings.backgrounds |= operator == "&"
            head = [word for word in statement.words[:2] if word not in ("do", "then", "else", "{")][:1]
            cases = max(0, cases + (head == ["case"]) - (head == ["esac"]))
            is_empty = not (statement.words or statement.redirects)
            ends_pattern = operator == ")" and cases > 0 and not brackets and head != ["esac"]
            if not is_empty and not (ends_pattern and head != ["case"]):
                self.statements.append(statement)
            if not operator:
                findings.closed &= not (until_bracket or brackets)
                break
            if operator == "\n":
                self._read_heredocs()
            elif operator == "(":
                brackets += 1
                arithmetic = arithmetic or brackets * self.text.endswith("((", 0, self.at)
                findings.enter()
            elif operator == ")" and brackets:
                brackets -= 1
                arithmetic *= brackets >= arithmetic
                findings.subshell = findings.subshell[:-1]
            elif operator == ")" and until_bracket and not ends_pattern:
                break
            joiner = statement.joiner if is_empty and operator in "(\n" else operator
            statement = Statement(joiner, findings.subshell)
        findings.subshell = outer

    def _fill(self, statement: Statement, has_documents: bool) -> str:
        """Reads words and redirections up to a control operator, which it returns; "" at the end of the text."""
        text = self.text
        while self._skip_blanks():
            char = text[self.at]
            if char == "#":
                self.at = self._find("\n")
            elif char not in ";&|()<>\n" or text.startswith(("<(", ">("), self.at):
                word = self._word()
                if not (word.isdigit() and not word.quoted and text.startswith(("<", ">"), self.at)):
                    statement.words.append(word)
            else:
                operator = next((op for op in _OPERATORS if text.startswith(op, self.at)), char)
                self.at += len(operator)
                if "<" not in operator and ">" not in operator:
                    return operator
                self._skip_blanks()
                statement.redirects.append(Redirect(operator, self._word()))
                if operator in ("<<", "<<-") and has_documents:
                    self.heredocs.append(statement.redirects[-1])
        return ""

    def _skip_blanks(self) -> bool:
        self.findings.step(self.depth)
        while self.text.startswith((" ", "\t", "\r", "\\\n"), self.at):
            self.findings.step(self.depth)
            self.at += 2 if self.text[self.at] == "\\" else 1
        return self.at < len(self.text)

    def _find(self, char: str) -> int:
        index = self.text.find(char, self.at)
        return len(self.text) if index < 0 else index

    def _word(self) -> Word:
        text, parts, bare = self.text, [], []
        quoted = False
        self.expanded = False
        while self.at < len(text):
            self.findings.step(self.depth)
            plain = _PLAIN.match(text, self.at)
            if plain:
                parts.append(plain[0])
                bare.append(plain[0])
                self.at = plain.end()
            elif text.startswith(("'", '"', "\\", "$'", '$"'), self.at):
                quoted |= not text.startswith("\\\n", self.at)
                parts.append(self._quoted())
            elif text.startswith(("$", "`", "<(", ">("), self.at):
                parts.append(self._expansion())
            else:
                # In zsh, `name(...)` is a glob qualifier, which can run code.
                self.findings.substitutes |= text[self.at] == "("
                break
        word, unquoted = Word("".join(parts)), "".join(bare)
        word.quoted, word.expands = quoted, self.expanded
        is_brace_list = "{" in unquoted and ("," in unquoted or ".." in unquoted)
        word.globs = is_brace_list or "*" in unquoted or "?" in unquoted or "[" in unquoted
        return word

    def _quoted(self) -> str:
        text, opener = self.text, self.text[self.at]
        self.at += 1
        if opener == "\\":
            self.at += 1
            return text[self.at - 1 : self.at].strip("\n")
        if opener == "'":
            start, self.at = self.at, self._find("'") + 1
            self.findings.closed &= self.at <= len(text)
            return text[start : self.at - 1]
        if opener == "$":
            self.at += 1
            if text[self.at - 1] == "'":
                raw = self._escaped_until("'")
                self.expanded |= "\\" in raw  # Numeric escapes are left undecoded.
                return re.sub(r"\\([ntr'\\])", lambda match: _ESCAPES.get(match[1], match[1]), raw)
        return self._interpolated('"')

    def _escaped_until(self, closer: str) -> str:
        start = self.at
        while self.at < len(self.text) and self.text[self.at] != closer:
            self.findings.step(self.depth)
            self.at += 2 if self.text[self.at] == "\\" else 1
        self.findings.closed &= self.at < len(self.text)
        self.at += 1
        return self.text[start : self.at - 1]

    def _interpolated(self, closer: str) -> str:
        """Reads double-quoted text or, with no closer, the body of a here-document."""
        text, parts = self.text, []
        literal = re.compile(_QUOTED_TEXT if closer else _QUOTED_TEXT.replace('"', ""))
        while self.at < len(text) and text[self.at] != closer:
            self.findings.step(self.depth)
            run = literal.match(text, self.at)
            if run:
                parts.append(run[0])
                self.at = run.end()
            elif text[self.at] == "\\":
                escaped = text[self.at + 1 : self.at + 2]
                parts.append(escaped.strip("\n") if escaped in '"\\$`\n' else "\\" + escaped)
                self.at += 2
            else:
                parts.append(self._expansion())
        self.findings.closed &= self.at < len(text) or not closer
        self.at += 1
        return "".join(parts)

    def _expansion(self) -> str:
        text, start = self.text, self.at
        self.at += 1
        following = text[self.at : self.at + 1]
        if text[start] == "`":
            inner = re.sub(r"\\([`$\\])", r"\1", self._escaped_until("`"))
            Lexer(inner, self.depth + 1, self.findings, self.statements).read()
        elif following == "(":
            self.at += 1
            self.depth += 1
            self.read(until_bracket=True)
            self.depth -= 1
        else:
            self.expanded |= bool(following) and (following.isalnum() or following in "_{[@*#?!$-=~^+")
            if following in ("{", "["):  # Anything but `${NAME}` can assign or evaluate.
                self.findings.substitutes |= not re.compile(r"\{\w+\}").match(text, self.at)
            elif following == "$":
                self.at += 1
            return text[start : self.at]
        self.expanded = self.findings.substitutes = True
        return SUBSTITUTION

    def _read_heredocs(self) -> None:
        pending, self.heredocs = self.heredocs, []
        for redirect in pending:
            start = end = self.at
            while self.at < len(self.text):
                line_end = self._find("\n")
                line, self.at = self.text[self.at : line_end].rstrip("\r"), line_end + 1
                if (line.lstrip("\t") if redirect.operator == "<<-" else line) == redirect.target:
                    break
                end = self.at
            redirect.body = self.text[start:end]
            if not redirect.target.quoted:
                Lexer(redirect.body, self.depth + 1, self.findings, self.statements)._interpolated("")
