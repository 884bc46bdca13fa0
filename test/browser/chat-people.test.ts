import { expect, onTestFinished } from "vitest";
import { startProvider } from "../support/oidc.ts";
import { pausing } from "../support/world.ts";
import { ADMIN_TOKEN } from "../web/client.ts";
import { button, choose, messages, replies, say } from "./chat.ts";
import { expectLargeTargets, test } from "./team.ts";
import { expectAccessible, expectCount, expectText, PHONE } from "./web.ts";

const pathOf = (url) => `/chat${new URL(url).hash}`;
const main = (page) => page.getByRole("main");
const dialog = (page) => page.getByRole("dialog").last();

async function tabTo(page, target) {
  await target.waitFor();
  for (let presses = 0; presses < 40; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press("Tab");
  }
  throw new Error(`Tab does not reach ${target}`);
}

async function press(page, name) {
  await tabTo(page, button(page, name));
  await page.keyboard.press("Enter");
}

async function openOnPhone(page, item) {
  await button(page, "Channels").click();
  await choose(page, /^Workspace/, item);
}

test("by keyboard, a member adds a phone, and signs it out during a reply", async ({ team }) => {
  const { admin, member, model } = await team();
  const laptop = await member.visit();
  await laptop.locator("[contenteditable=true]:focus").waitFor();
  await press(laptop, /^Workspace/);
  await laptop.locator("[role=menu]:focus-within").waitFor();
  await laptop.keyboard.press("y");
  await laptop.locator("[role=menuitem]:focus", { hasText: "Your devices" }).press("Enter");
  await press(laptop, "Add a device");
  const link = await laptop.getByLabel("Link for your other device").inputValue();
  await expectAccessible(laptop, "devices");

  const userAgent = "Mozilla/5.0 (Linux; Android 15) Chrome/140.0 Mobile Safari/537.36";
  const phone = await admin.visit(pathOf(link), { as: null, ...PHONE, userAgent });
  await expectText(main(phone), "Sign in as Member");
  await expectAccessible(phone, "device-link");
  await expectLargeTargets(phone);
  await button(phone, "Sign in").click();
  await openOnPhone(phone, "Your devices");
  await expectCount(dialog(phone).getByRole("listitem"), 2);
  await expectAccessible(phone, "devices-phone");
  await expectLargeTargets(phone, "[role=dialog]");
  await button(phone, "Close").click();
  const { script, go } = pausing("The first words of it, and then the later ones.");
  model.script = script;
  await say(phone, "From my phone");
  await expectText(replies(phone), "The first words");
  expect((await member.entries())[0].author.id).toBe(member.id);

  await press(laptop, "Sign out Chrome on Android");
  await expectText(main(phone), "You are signed out");
  go();
  await expectCount(dialog(laptop).getByRole("listitem"), 1);
  await laptop.keyboard.press("Escape");
  await expectText(replies(laptop), "the later ones");
  await phone.goto(pathOf(link));
  await expectText(main(phone), "This link does not work");
});

test("a namesake is warned and told apart, a lost join is repeated, and the operator lets someone back in", async ({
  team,
}) => {
  const { admin, member, as } = await team();
  await admin.say("From the admin");
  const { url } = await admin.call("POST", `${admin.workspace}/invites`, { uses: 1 });
  const page = await member.visit(pathOf(url), { as: null, ...PHONE });
  async function joinAsNamesake() {
    await page.getByLabel("Your name").fill("Admin");
    await button(page, "Join").click();
  }
  await joinAsNamesake();
  await expectText(page.getByRole("alert"), "Admin is here already");
  await expectAccessible(page, "join");
  await expectLargeTargets(page);
  await page.getByLabel("Your name").fill("Ada");
  await expectCount(page.getByRole("alert"), 0);
  await joinAsNamesake();
  async function loseResponse(route) {
    await as({}).call("POST", "/api/web/join", route.request().postDataJSON());
    await route.abort();
  }
  await page.route("**/api/web/join", loseResponse, { times: 1 });
  await button(page, "Join as someone else").click();
  await page.getByText("The server cannot be reached").waitFor();
  await page.reload();
  await joinAsNamesake();
  await say(page, "From the namesake");
  await expectText(messages(page).last(), "Admin (2)");
  await expectCount(messages(page).locator(".badge"), 1);
  await expectAccessible(page, "namesake");
  expect(await admin.call("GET", `${admin.workspace}/members`)).toHaveLength(3);

  const operator = as({ authorization: `Bearer ${ADMIN_TOKEN}` });
  await page.goto(pathOf((await operator.call("POST", `/api/admin/people/web:${member.id}/sign-in`)).url));
  await expectText(main(page), /Sign in as Member.*It signs Admin \(2\) out/s);
  await button(page, "Sign in").click();
  await openOnPhone(page, "Your devices");
  await expectText(dialog(page), /This one\s+Let in by the operator/);
});

test("on a phone, an admin changes a role, and withdraws an invite and a key", async ({ team }) => {
  const { admin, member, as } = await team();
  await as({ authorization: `Bearer ${ADMIN_TOKEN}` }).call("POST", "/api/admin/web/keys", { name: "Importer" });
  const [phone, other] = [await admin.visit("/chat", PHONE), await member.visit()];
  await other.locator("[contenteditable=true]").waitFor();
  await button(other, /^Workspace/).click();
  await openOnPhone(phone, "Members");
  await phone.getByLabel("Role of Member").selectOption("Admin");
  await expectCount(other.getByRole("menuitem", { name: "Invite people" }), 1);
  await expectAccessible(phone, "members-phone");
  await expectLargeTargets(phone, "[role=dialog]");
  await phone.getByLabel("Role of Member").selectOption("Member");
  await expectCount(other.getByRole("menuitem", { name: "Invite people" }), 0);
  await button(phone, "Withdraw Importer").click();
  await button(phone, "Withdraw").click();
  await expectCount(phone.getByText("API keys"), 0);
  await phone.locator("[role=dialog]:focus").waitFor();
  await button(phone, "Close").click();

  await openOnPhone(phone, "Invite people");
  await button(phone, "Create link").click();
  await expectText(dialog(phone), /Open invites.*25 members\s+By Admin/s);
  await expectAccessible(phone, "invites-phone");
  await expectLargeTargets(phone, "[role=dialog]");
  await button(phone, "Withdraw the link for 25 members").click();
  await phone.getByLabel("Role").selectOption("Admin");
  await button(phone, "Create link").click();
  await expectText(dialog(phone), /Open invites\s+24 members[^W]+Withdraw\s+One admin[^W]+Withdraw$/);
  await other.goto(pathOf(await phone.getByLabel("Invite link").inputValue()));
  await button(other, "Become an admin").click();
  await choose(other, /^Workspace/, "Rename workspace");
  await dialog(other).getByLabel("Name").fill("Support");
  await other.keyboard.press("Enter");
  await button(other, "Workspace: Support").waitFor();
});

test("over HTTPS behind a proxy, people sign in at a provider, and a member connects their account", async ({
  team,
}) => {
  const account = (name, domain) => ({ name, email: `${name}@${domain}`, email_verified: true });
  const provider = await startProvider({
    colleague: account("Colleague", "example.com"),
    member: account("Known", "example.com"),
    outsider: account("Outsider", "example.org"),
  });
  onTestFinished(provider.close);
  const env = { ...provider.env, WEB_OIDC_DOMAINS: "example.com", WEB_OIDC_NAME: "Example" };
  const { admin, member } = await team({ isSecure: true, env, prepare: provider.prepare });
  provider.origins.push(admin.origin);
  async function signIn(name) {
    const page = await admin.visit("/chat?workspace=main&channel=general", { as: null });
    await button(page, "Sign in with Example").waitFor();
    if (name === "outsider") await expectAccessible(page, "sign-in");
    await press(page, "Sign in with Example");
    await page.getByRole("link", { name }).click();
    return page;
  }

  const refused = await signIn("outsider");
  await expectText(main(refused), "not in the team");
  await expectAccessible(refused, "sign-in-refused");
  const page = refused;
  await button(page, "Choose an account").click();
  await page.getByRole("link", { name: "colleague" }).click();
  await say(page, "Hello");
  await expectText(replies(page), "fake model's answer");
  const cookies = (await page.context().cookies()).filter(({ name }) => /threadline|sign-in/.test(name));
  expect(cookies).toMatchObject([{ name: "threadline_session", secure: true, httpOnly: true }]);

  const old = await member.visit();
  await expectText(messages(old), /Colleague.*Hello/s);
  await choose(old, /^Workspace/, "Your devices");
  await button(old, "Connect Example").click();
  await old.getByRole("link", { name: "member" }).click();
  await choose(old, /^Workspace/, "Your devices");
  await expectText(dialog(old), "You sign in with Example as known@example.com");
  await say(await signIn("member"), "From elsewhere");
  await expectText(messages(page).last(), /Member.*From elsewhere/s);
});
