import { crc32, deflateSync } from 'node:zlib';
import type { Scatter } from './scatter.ts';

const [WIDTH, HEIGHT, MARGIN, DOT] = [640, 360, 8, 4];
const SIGNATURE = Buffer.from('89504e470d0a1a0a', 'hex');

/** The dots alone, as on search.ci, for chat messages that embed it. */
export function scatterPng({ series }: Scatter): Buffer {
  // A byte per pixel, into the palette; each row begins with its filter, 0.
  const pixels = Buffer.alloc((WIDTH + 1) * HEIGHT);
  series.forEach(({ dots }, index) => {
    for (const { x, y } of dots) {
      const left = 1 + MARGIN + Math.round(x * (WIDTH - 2 * MARGIN - DOT));
      const top = MARGIN + Math.round((1 - y) * (HEIGHT - 2 * MARGIN - DOT));
      for (let row = top; row < top + DOT; row++)
        pixels.fill(index + 1, row * (WIDTH + 1) + left, row * (WIDTH + 1) + left + DOT);
    }
  });
  const palette = Buffer.from(`ffffff${series.map(({ colour }) => colour.slice(1)).join('')}`, 'hex');
  const header = Buffer.concat([uint32(WIDTH), uint32(HEIGHT), Buffer.of(8, 3, 0, 0, 0)]);
  return Buffer.concat([
    SIGNATURE,
    chunk('IHDR', header),
    chunk('PLTE', palette),
    chunk('IDAT', deflateSync(pixels)),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

function chunk(type: string, data: Buffer): Buffer {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([uint32(data.length), body, uint32(crc32(body))]);
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
