// The build turns the program into CommonJS chunks, each with V8's compiled code beside it. Loading those takes a
// fraction of the time that Node's module loader and the compiler would. V8 ignores code from another version.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';

type Chunk = (module: { exports: object }, require: (name: string) => unknown, file: string) => void;

const modules = new Map<string, { exports: object }>();

export function loadChunk(file: string): unknown {
  let module = modules.get(file);
  if (!module) {
    modules.set(file, (module = { exports: {} }));
    const script = new Script(readFileSync(file, 'utf8'), { filename: file, cachedData: readFileSync(`${file}.v8`) });
    const load = (name: string): unknown =>
      name.startsWith('.') ? loadChunk(join(dirname(file), name)) : createRequire(file)(name);
    (script.runInThisContext() as Chunk)(module, load, file);
  }
  return module.exports;
}
