"""The built-in hooks.

Each is `def handle(event: Event, call: Call) -> Verdict | None` and a line in `dispatch/catalogue.py`.

- The dispatcher has already applied the event, the matcher, the profile and the off switches, made `file_path`
  absolute, and answered a second delivery of the same call from its record.
- Handlers run in the order of `hooks.json`. Once one denies a tool call, the later ones are skipped.
- The dispatcher adds the hook's id and its off switch to a denial.
- An exception is logged for `doctor` and counts as no opinion, so a handler need not catch what it cannot mend.
- State goes in `call.session_dir`, and must have a bound: give a log a `limit`, and keep only the end of a list.
- Read `call.env`, not `os.environ`. Import anything slow inside the function that needs it. Bundles get the modules
  that `import` statements name, so do not import by string.
"""
