// Answers lines of [name, ...arguments] with the exported module: node driver.mjs FOLDER

import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const kozmaca = await import(pathToFileURL(`${process.argv[2]}/index.js`));
const AsyncFunction = (async () => {}).constructor;
console.warn = () => {};

const calls = {
  ...kozmaca,
  run: (body, given) =>
    new AsyncFunction(...Object.keys(kozmaca), "given", body)(...Object.values(kozmaca), given),
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...values] = JSON.parse(line);
  let result;
  try {
    result = await calls[name](...values);
  } catch (error) {
    if (!(error instanceof kozmaca.KozmacaError)) throw error;
    result = error;
  }
  console.log(JSON.stringify(result ?? null));
}
