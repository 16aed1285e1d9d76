import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

// Node's types leave WebAssembly to the DOM's.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: unknown };
};

export interface WasmMemory {
  buffer: ArrayBuffer;
  grow(pages: number): number;
}

const compiled = new Map<string, object>();

/** The exports of a new instance of what `wasm/NAME/` was built into. `imports` are the functions that it declares. */
export function instantiate(name: 'scanner' | 'yaml', imports: object = {}): unknown {
  let module = compiled.get(name);
  if (!module) {
    module = new WebAssembly.Module(readFileSync(createRequire(import.meta.url).resolve(`#dist/${name}.wasm`)));
    compiled.set(name, module);
  }
  return new WebAssembly.Instance(module, { index: imports }).exports;
}
