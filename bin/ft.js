#!/usr/bin/env node
import "../dist/ft/main.js";
