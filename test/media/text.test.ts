import { expect, test } from "vitest";
import { linksIn } from "../../lib/files/links.ts";
import { file, stage } from "./support.ts";

const CSV = "name;price\r\nCafé “Noir”;3 €\r\n";
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

function inChunks(bytes, size) {
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
    bytes.subarray(at * size, (at + 1) * size),
  );
  return () => new Response(ReadableStream.from(chunks));
}

test.for([
  ["UTF-8", Buffer.from(CSV)],
  ["UTF-8 with a BOM", Buffer.from(`\ufeff${CSV}`)],
  ["UTF-16LE", utf16(CSV)],
  ["UTF-16BE", utf16(CSV).swap16()],
])("a spreadsheet's CSV in %s is read", async ([, bytes]) => {
  const reading = await (await stage()).read(file("a.csv", "application/vnd.ms-excel", inChunks(bytes, 1)));
  expect(reading).toMatchObject({ kind: "text", text: "name;price\nCafé “Noir”;3 €\n" });
});

test.for([
  ["a.ts", "video/mp2t", "export {};", "export {};"],
  ["a.log", undefined, "\x1b[31mfailed\x1b[0m", "\x1b[31mfailed\x1b[0m"],
  ["nul.txt", "text/plain", "a\0b", "ab"],
  ["ids.csv", "text/csv", "ID3,ID4", "ID3,ID4"],
  ["last.txt", "text/plain", Buffer.from("caf\xe9", "latin1"), "café"],
  ["countries.csv", "text/csv", "MZ,Mozambique", "MZ,Mozambique"],
])("%s of type %s is text", async ([name, type, content, text]) => {
  expect(await (await stage()).read(file(name, type, content))).toMatchObject({ kind: "text", text });
});

test.for([
  [Buffer.from, 5000, 999],
  [Buffer.from, 50_000, 999],
  [utf16, 50_000, 999],
  [utf16, 50_000, 333_333],
])("a long log keeps its start and its end (%#)", async ([encode, lines, chunk]) => {
  const whole = Array.from({ length: lines }, (_, line) => `${line} żółw 日本\n`).join("");
  const { text, isCut } = await (await stage()).read(file("app.log.1", "text/plain", inChunks(encode(whole), chunk)));
  const [start, end] = text.split("\n[… the middle is left out …]\n");
  expect([text.length, isCut]).toEqual([40_000, true]);
  expect([start, end]).toEqual([whole.slice(0, whole.lastIndexOf("\n", 9999) + 1), whole.slice(-end.length)]);
});

test("text is cut to the file's budget and to the turn's", async () => {
  const { prepare } = await stage();
  const { attachments } = await prepare([1, 2, 3, 4].map(() => file("a.txt", "text/plain", "日".repeat(99_999))));
  expect(attachments.map(({ reading }) => reading.why ?? reading.text)).toEqual([
    ...[40_000, 40_000, 20_000].map((chars) => "日".repeat(chars)),
    "the other files left no room for it",
  ]);
});

test.for([
  [
    "cp1252",
    "Stadt;Preis\nKöln;3\nOrléans;4\nSão Paulo;5\nLogroño;6\n",
    "U3RhZHQ7UHJlaXMNCkv2bG47Mw0KT3Js6WFuczs0DQpT428gUGF1bG87NQ0KTG9ncm/xbzs2DQo=",
  ],
  [
    "gbk",
    "城市,销售额\n北京,100\n上海,200\n广州,300\n",
    "s8fK0CzP+srbtu4NCrGxvqksMTAwDQrJz7qjLDIwMA0KuePW3SwzMDANCg==",
  ],
  ["cp932", "都市,売上\n東京,100\nさいたま,300\n", "k3OOcyyUhI/jDQqTjIueLDEwMA0KgrOCooK9gtwsMzAwDQo="],
  [
    "cp1251",
    "Город;Продажи\nМосква;100\nСанкт-Петербург;200\n",
    "w+7w7uQ7z/Du5ODm6A0KzO7x6uLgOzEwMA0K0eDt6vItz+Xy5fDh8/DjOzIwMA0K",
  ],
  [
    "cp1250",
    "Uwagi\nPrzesyłka nie została dostarczona, ponieważ adres się nie zgadza i prosimy o kontakt z działem\n",
    "VXdhZ2kNClByemVzebNrYSBuaWUgem9zdGGzYSBkb3N0YXJjem9uYSwgcG9uaWV3Yb8gYWRyZXMgc2nqIG5pZSB6Z2FkemEgaSBwcm9zaW15IG8ga29udGFrdCB6IGR6aWGzZW0NCg==",
  ],
  ["cp1250", "Miasto;Ilość\nWrocław;1\nGdańsk;2\n", "TWlhc3RvO0lsb5zmDQpXcm9js2F3OzENCkdkYfFzazsyDQo="],
  ["cp949", "도시,매출\n서울,100\n부산,200\n", "tbW9wyy4xcPiDQq8rb/vLDEwMA0Kus676iwyMDANCg=="],
  [
    "big5",
    "城市,備註\n台北,這個月的銷售額比去年同期高\n",
    "q7ClqyyzxrX5DQqleKVfLLNvrdOk66q6vlCw4sNCpPGlaKZ+plC0wbCqDQo=",
  ],
  ["cp1253", "Πόλη;Πωλήσεις\nΑθήνα;1\nΘεσσαλονίκη;2\n", "0Pzr5zvQ+eve8+Xp8g0Kweje7eE7MQ0KyOXz8+Hr7+3f6uc7Mg0K"],
  ["cp1255", "עיר,מכירות\nירושלים,1\nתל אביב,2\n", "8un4LO7r6fjl+g0K6fjl+ezp7SwxDQr67CDg4enhLDINCg=="],
])("Excel's plain CSV in %s is read", async ([, text, saved]) => {
  const reading = await (await stage()).read(
    file("a.csv", "text/csv", Buffer.concat(Array(3).fill(Buffer.from(saved, "base64")))),
  );
  expect(reading).toMatchObject({ kind: "text", text: text.repeat(3) });
});

test("a code page that shows only after many plain rows is found", async () => {
  const rows = Buffer.from("w+7w7uQ7z/Du5ODm6A0KzO7x6uLgOzEwMA0K0eDt6vItz+Xy5fDh8/DjOzIwMA0K", "base64");
  const bytes = Buffer.concat([Buffer.alloc(320_000, "a;1\n"), rows]);
  const { text, guess } = await (await stage()).read(file("a.log", "text/plain", bytes));
  expect([text.split("\n").at(-2), guess]).toEqual(["Санкт-Петербург;200", "Windows-1251"]);
});

test.for(["看%，这是什么", "_%_", "“%”", "(%)."])("a link ends where it should in %s", (around) => {
  expect(linksIn(around.replace("%", "https://example.com/a.png"))).toEqual(["https://example.com/a.png"]);
});
