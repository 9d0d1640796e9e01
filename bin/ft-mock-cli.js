#!/usr/bin/env node
import("../dist/mock-cli/main.js");
