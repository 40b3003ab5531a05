// Uses the pages that TestPageInABrowser wrote as a reader would.
// Arguments: the folder of playwright-core, Chromium, and the folder of the pages.
const assert = require("node:assert/strict");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const [playwright, executablePath, folder] = process.argv.slice(2);

async function sample(page, shoot) {
  const listed = () => page.locator("#rows .address").allTextContents();
  assert.deepEqual((await listed()).slice(0, 3), ["contract.refund.slow", "contract.refund.partial", "state_machine.orders"]);

  await open(page, "contract.refund.partial");
  assert.match(await page.textContent("main pre"), /5 \| +amount = 1250[^]*\+ \.amount {2}"1250"/);
  await shoot("failure");
  await page.keyboard.press("ArrowDown");
  await shown(page, "state_machine.orders");

  await page.fill("#filter", "PENDING");
  assert.deepEqual(await listed(), ["contract.refund.partial"]);
  await page.fill("#filter", "");
  await page.click("#statuses .skipped");
  assert.deepEqual(await listed(), ["contract.refund.receipt"]);
  await page.click("#statuses .skipped");

  await open(page, "state_machine.orders.pays");
  assert.deepEqual((await page.locator(".node.lit .name").allTextContents()).sort(), ["Charge", "Done", "Label", "Pack", "Shipped?", "Validate"]);
  assert.equal(await page.locator(".edge.lit").count(), 5);
  await page.click(".node:has-text('Charge')");
  assert.deepEqual(await page.locator(".inspector pre").allTextContents(), ['{\n  "id": "o-17",\n  "total": 12.50\n}', '{\n  "charge": "ch-2"\n}']);
  await shoot("path");

  await page.click("#subjects .row");
  await shown(page, "orders.asl.json");
  assert.deepEqual(await page.locator(".node.missed .name").allTextContents(), ["Wait", "Rejected"]);
  await page.click(".node:has-text('Label')");
  await shoot("coverage");
  await page.click(".inspector a");
  await shown(page, "state_machine.orders.pays");

  await open(page, "workflow.review.watches");
  assert.deepEqual(await page.locator(".chart .group").allTextContents(), ["Preflight", "Watch"]);
  await page.click(".track[aria-label=preflight]");
  assert.equal(await page.textContent(".chart pre"), "Is the tree clean?");
  await shoot("timeline");

  await open(page, "bench.start.help");
  assert.match(await page.textContent("main"), /new4\.4 ms \(median of 3\)old7\.5 ms.*ratio0\.59median4\.41ms/);
  await shoot("plot");
}

async function hostile(page) {
  for (const fragment of ["r0", "r1", "r2", "r3", "r4", "c0"]) {
    await page.evaluate((to) => new Promise((done) => { addEventListener("hashchange", done); location.hash = to; }), fragment);
    for (const part of await page.locator(".node, button.track").all()) await part.dispatchEvent("click");
    assert.match(await page.textContent("main"), /<img src=x/);
    assert.equal(await page.locator("img").count(), 0);
  }
}

async function large(page, shoot) {
  assert.ok((await page.locator("#rows .row").count()) < 100, "only the rows in view are made");
  await page.fill("#filter", "order[993]");
  await open(page, "state_machine.big.order[993]");
  assert.equal(await page.locator(".node.lit").count(), 198);
  await page.fill("#filter", "999 lost");
  await open(page, "state_machine.big.order[999]");
  await page.fill("#filter", "order[1044]");
  await open(page, "state_machine.big.order[1044]");
  assert.equal(await page.locator(".edge.lit .head").count(), 50, "the caught error is followed along the lane that all catches share");
  await page.selectOption(".toolbar select", "S46");
  assert.match(await page.textContent(".inspector"), /"order": 1044/);
  await shoot("large");
}

async function empty(page) {
  assert.match(await page.textContent("header"), /ERROR.*nothing was executed/);
}

const shown = (page, title) => page.getByRole("heading", { name: title, exact: true }).waitFor();

async function open(page, address) {
  await page.locator("#rows").getByText(address, { exact: true }).click();
  await shown(page, address);
}

(async () => {
  const browser = await require(playwright).chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  try {
    for (const use of [sample, hostile, large, empty]) {
      const page = await browser.newPage({ offline: true, viewport: { width: 1280, height: 800 } });
      const url = pathToFileURL(path.join(folder, use.name + ".html")).href;
      const trouble = [];
      page.setDefaultTimeout(120_000);
      page.on("request", (request) => request.url().startsWith(url) || trouble.push("it loads " + request.url()));
      for (const event of ["pageerror", "console", "dialog"]) page.on(event, (e) => trouble.push(`${event}: ${e.text?.() ?? e}`));
      await page.goto(url);
      await use(page, async (name) => {
        for (const colorScheme of ["light", "dark"]) {
          await page.emulateMedia({ colorScheme });
          await page.screenshot({ path: path.join(folder, `${name}-${colorScheme}.png`) });
        }
      });
      assert.deepEqual(trouble, []);
      await page.close();
    }
  } finally {
    await browser.close();
  }
})();
