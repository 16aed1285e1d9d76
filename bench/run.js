// `npm run bench [-- SUITE...]`. A suite is a file in suites/ whose default export yields rows.
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';

const all = readdirSync(join(import.meta.dirname, 'suites')).map((file) => file.replace(/\.js$/, ''));
const asked = process.argv.slice(2);
const unknown = asked.find((suite) => !all.includes(suite));
if (unknown) throw new Error(`There is no suite ${unknown}. The suites: ${all.join(', ')}.`);

const printRow = (...cells) => console.log(`| ${cells.join(' | ')} |`);
console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}\n`);
printRow('what', 'CPU s', 'wall s', 'peak MB', 'result', 'target', 'met');
printRow(...Array(7).fill('---'));
for (const suite of asked.length > 0 ? asked : all) {
  const { default: rows } = await import(`./suites/${suite}.js`);
  for await (const { name, cpu, wall, peakMb, result, target, met } of rows()) {
    printRow(name, cpu?.toFixed(2), wall?.toFixed(2), peakMb?.toFixed(0), result, target, met ? 'yes' : 'NO');
  }
}
