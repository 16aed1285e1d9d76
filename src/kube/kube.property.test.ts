import { rootCertificates } from 'node:tls';
import { expect, test } from 'vitest';
import { expectToBearDamage, fc } from '../../test/support/property.ts';
import { validityOf } from './certificate.ts';
import { formatQuantity, parseQuantity } from './quantity.ts';
import { addressesIn } from './settings.ts';

test('a quantity is its number times its suffix, and is read back from what is printed', () => {
  const suffix = fc.constantFrom(
    ['m', 1e-3],
    ['', 1],
    ['k', 1e3],
    ['G', 1e9],
    ['e3', 1e3],
    ['Ki', 2 ** 10],
    ['Gi', 2 ** 30],
  );
  const property = fc.property(
    fc.integer({ min: -4096, max: 4096 }),
    suffix,
    fc.boolean(),
    (count, [unit, factor], binary) => {
      const value = parseQuantity(`${count}${unit}`)!;
      expect(value).toBeCloseTo(count * factor, 9);
      expect(parseQuantity(formatQuantity(value, binary))).toBe(value);
    },
  );
  fc.assert(property);
});

test('a damaged quantity is a number or none', () => expectToBearDamage(['1.5Gi', '250m', '-1e+3'], parseQuantity));

test('a damaged certificate has dates or none', () =>
  expectToBearDamage(
    [rootCertificates[0]!],
    (pem) => validityOf({ data: { 'tls.crt': btoa(pem.replace(/[^\n -~]/g, '')) } }),
    50,
  ));

const settingsFor = (host, port) => [
  `${host}:${port}`,
  `jdbc:postgresql://app:hunter@${host}:${port}/shop?ssl=true`,
  `host=${host} port=${port} dbname=shop`,
  `app:hunter@tcp(${host}:${port})/shop`,
  `upstream cart {\n  server ${host}:${port};\n}`,
];
const addresses = (value) =>
  addressesIn([{ name: 'STORE', value, place: 'variable' }]).map(({ host, port }) => ({ host, port }));

test("a host and its port are read back from each form of a program's setting", () => {
  const host = fc.oneof(
    fc.stringMatching(/^[a-z]{2,8}-\d(?:\.shop\.svc)?$/),
    fc.ipV4().filter((each) => each !== '0.0.0.0'),
  );
  const property = fc.property(host, fc.integer({ min: 10, max: 65_535 }), (host, port) => {
    for (const value of settingsFor(host, port)) expect(addresses(value)).toEqual([{ host, port }]);
  });
  fc.assert(property);
});

test('a damaged setting gives addresses or none', () => expectToBearDamage(settingsFor('db', 5432), addresses));
