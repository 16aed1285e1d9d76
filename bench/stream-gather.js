// `node stream-gather.js FILES` prints a tar of that many pods' logs, each a 40 kB piece of one of mg-gcp-ovn's.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Header } from 'tar';
import { realGather } from './inputs.js';

const PIECE_BYTES = 40 * 1024;
const BLOCK_BYTES = 512;

function* piecesOf(gather) {
  const logs = readdirSync(gather, { recursive: true }).filter((file) => /\/pods\/.+\.log$/.test(file));
  for (const file of logs.sort((a, b) => (a < b ? -1 : 1))) {
    const log = readFileSync(join(gather, file));
    for (let start = 0; start + PIECE_BYTES < log.length; start += PIECE_BYTES) {
      const text = log.subarray(log.indexOf('\n', start) + 1, log.lastIndexOf('\n', start + PIECE_BYTES) + 1);
      const blocks = Buffer.concat([text], Math.ceil(text.length / BLOCK_BYTES) * BLOCK_BYTES);
      if (text.length > 0) yield { container: file.split('/').at(-3).slice(0, 25), size: text.length, blocks };
    }
  }
}

function* archive(pieces, files) {
  for (let index = 0; index < files; index++) {
    const { container, size, blocks } = pieces[index % pieces.length];
    const path = `namespaces/n${Math.floor(index / 500)}/pods/p${index}/${container}/${container}/logs/current.log`;
    const header = new Header({ path, size, type: 'File', mode: 0o644 });
    header.encode();
    yield header.block;
    yield blocks;
  }
  yield Buffer.alloc(2 * BLOCK_BYTES);
}

await pipeline(archive([...piecesOf(realGather('mg-gcp-ovn'))], Number(process.argv[2])), process.stdout);
