#!/usr/bin/env node
import { loadChunk } from './chunks.ts';

loadChunk(`${__dirname}/cli/main.js`);
