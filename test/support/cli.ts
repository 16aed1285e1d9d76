import { spawn } from 'node:child_process';
import { resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '../..');
export const BIN = resolve(ROOT, 'dist/faultline.js');

interface RunOptions {
  input?: string | Buffer;
  env?: Record<string, string | undefined>;
  cwd?: string;
}

/** Runs a program to its end without blocking, so that a server in the same process can answer it. */
export function run(program: string, args: string[], { input, env, cwd }: RunOptions = {}) {
  return new Promise<{ status: number | null; stdout: string; stderr: string }>((done, fail) => {
    const child = spawn(program, args, { env: { ...process.env, ...env }, cwd });
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    child.on('error', fail).on('close', (status) => done({ status, ...output }));
    // A program may exit without reading its input.
    child.stdin.on('error', () => {}).end(input);
  });
}

export function faultline(args: string[], options?: RunOptions) {
  return run(process.execPath, [BIN, ...args], options);
}
