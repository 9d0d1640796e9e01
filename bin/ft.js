#!/usr/bin/env node
require("../dist/ft/main.cjs");
