#!/usr/bin/env node
import { loadChunk } from './chunks.ts';
import { tuneEngine } from './tuning.ts';

tuneEngine();
loadChunk(`${__dirname}/cli/main.js`);
