// Bundles the extension and its page into dist/, with the licence of everything in them.
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const common = { bundle: true, minify: true, target: "es2022", metafile: true, outdir: "dist", logLevel: "warning" };

await rm("dist", { recursive: true, force: true });
const results = await Promise.all([
  build({ ...common, entryPoints: ["src/host/extension.ts"], platform: "node", external: ["vscode"] }),
  build({ ...common, entryPoints: { page: "src/page/main.ts" }, target: ["es2022", "chrome122"] }),
]);

const inputs = results.flatMap((result) => Object.keys(result.metafile.inputs));
const packages = new Set(inputs.flatMap((input) => input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
const licences = [await readFile("../../LICENSE", "utf8")];
for (const folder of [...packages].sort()) {
  const { name, version } = JSON.parse(await readFile(`${folder}/package.json`, "utf8"));
  const file = (await readdir(folder)).find((each) => /^licen[cs]e/i.test(each));
  const text = await readFile(`${folder}/${file}`, "utf8");
  licences.push(`${name} ${version}, whose source is the npm package of that name\n\n${text}`);
}
await writeFile("dist/LICENSES.txt", licences.join(`\n${"-".repeat(80)}\n\n`));
