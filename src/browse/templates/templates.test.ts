import { describe, expect, test } from 'vitest';
import { compileObjectTemplate } from './go-template.ts';
import { compileJsonPath } from './jsonpath.ts';

const DATA = {
  items: [
    { name: 'a', size: 2, labels: { 'example.test/zone': 'east' }, ready: true },
    { name: 'b', size: 10, labels: {}, secret: 'aGk=' },
    { name: 'c]}', size: 30, ports: [1, 2] },
  ],
};

describe('JSONPath', () => {
  test.each([
    ['{.items[*].name}', 'a b c]}'],
    ['{$.items[-1].size} and {.items[0:2].size}', '30 and 2 10'],
    ['{.items[::2].size}|{.items[0,2].size}|{.items[7]}{.absent.more}', '2 30|2 30|'],
    [`{.items[0]['name','size']}`, 'a 2'],
    [String.raw`{.items[0].labels.example\.test/zone} {.items[0].labels['example\.test/zone']}`, 'east east'],
    ['{..ports}{..labels}', '[1,2]{"example.test/zone":"east"} {}'],
    ['{.items[?(@.size>=10)].size};{.items[?(@.size<10)].size};{.items[?(@.size!=10)].size}', '10 30;2;2 30'],
    [`{.items[?(@.name=="c]}")].size}{.items[?(@.ready==true)].name}{.items[?(@.secret)].name}`, '30ab'],
    [String.raw`{range .items[*]}{.size}{range .ports[*]}:{@}{end}{"\n"}{end}`, '2\n10\n30:1:2\n'],
    ['{.items[0].constructor}', ''],
  ])('%s', (template, expected) => {
    expect(compileJsonPath(template)(DATA)).toBe(expected);
  });

  test.each(['{.items', '{.items[0}', '{items}', '{end}', '{.items[a]}'])('refuses %s', (template) => {
    expect(() => compileJsonPath(template)).toThrow(/cannot read the template/);
  });
});

describe('Go templates', () => {
  test.each([
    [String.raw`{{range .items}}{{.name}}{{"\n"}}{{end}}`, 'a\nb\nc]}\n'],
    ['{{range $i, $item := .items}}{{$i}}={{$item.size}} {{end}}', '0=2 1=10 2=30 '],
    ['{{range $key, $value := (index .items 0).labels}}{{$key}}:{{$value}}{{end}}', 'example.test/zone:east'],
    ['{{range .items}}{{if .ready}}R{{else if gt .size 20}}L{{else}}-{{end}}{{end}}', 'R-L'],
    ['{{range .items}}{{with .secret}}{{. | base64decode}} of {{len $.items}}{{end}}{{end}}', 'hi of 3'],
    ['{{$last := ""}}{{range .items}}{{$last = .size}}{{end}} \n {{- $last -}} !{{/* why */}}', '30!'],
    ['{{printf "%-3s|%03d|%q|%v" "a" 7 "b" (index .items 2 "ports")}}', 'a  |007|"b"|[1 2]'],
    ['{{.absent}} {{range .absent}}x{{else}}none{{end}} {{and 1 (or .absent "z")}}', '<no value> none z'],
    [String.raw`{{"\u00e9\x21"}} {{index .items 0 "labels" "example\.test/zone"}}`, 'é! east'],
  ])('%s', (template, expected) => {
    expect(compileObjectTemplate(template)(DATA)).toBe(expected);
  });

  test.each(['{{range .items}}', '{{end}}', '{{.a', '{{upper .a}}', '{{(len .a}}', '{{}}'])(
    'refuses %s',
    (template) => {
      expect(() => compileObjectTemplate(template)).toThrow(/cannot read the template/);
    },
  );
});
