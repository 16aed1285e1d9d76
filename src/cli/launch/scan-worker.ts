import { loadChunk } from './chunks.ts';

loadChunk(`${__dirname}/cli/worker.js`);
