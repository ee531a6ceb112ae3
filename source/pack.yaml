format: 1
name: harnessc
version: 0.1.0
description: An engineering workflow (plan, test, implement, review, verify, remember) that costs little context.
license: MIT
author: harnessc contributors
