/** Each entry is an emoji and then its names, Slack's first. Models write either, and each platform takes only one. */
const COMMON = `👍 +1 thumbsup thumbs_up,👎 -1 thumbsdown thumbs_down,✅ white_check_mark check check_mark done,
✔️ heavy_check_mark,☑️ ballot_box_with_check,❌ x cross_mark,⚠️ warning,❓ question,❗ exclamation,🚫 no_entry_sign,
⛔ no_entry,🛑 octagonal_sign stop stop_sign,👀 eyes,🎉 tada party party_popper,🥳 partying_face,🚀 rocket,🔥 fire,
❤️ heart red_heart,💔 broken_heart,💯 100,⭐ star,✨ sparkles,⚡ zap,💡 bulb light_bulb,👋 wave,👏 clap,🙏 pray,
🙌 raised_hands,👌 ok_hand,💪 muscle,🤝 handshake,🤞 crossed_fingers,🫡 saluting_face,🤷 shrug,🤦 facepalm,
😄 smile,😃 smiley,😀 grinning,😁 grin,🙂 slightly_smiling_face slight_smile,😊 blush,😉 wink,😂 joy,😆 laughing,
🤣 rolling_on_the_floor_laughing rofl,😅 sweat_smile,😍 heart_eyes,😎 sunglasses,🤔 thinking_face thinking,😕 confused,
😢 cry,😭 sob,😮 open_mouth,😱 scream,😡 rage,🤯 exploding_head,🤗 hugging_face hugs,🤖 robot_face robot,💀 skull,🧠 brain,
🐛 bug,🔧 wrench,🔨 hammer,⚙️ gear,🔍 mag,🔒 lock,🔑 key,🔗 link,🔔 bell,📌 pushpin,📝 memo,📅 calendar,📦 package,🏆 trophy,
☕ coffee,🚨 rotating_light,🚧 construction,⌛ hourglass,⏳ hourglass_flowing_sand,🔄 arrows_counterclockwise,
💬 speech_balloon,🔴 red_circle,🟡 large_yellow_circle yellow_circle,🟢 large_green_circle green_circle,
➕ heavy_plus_sign,➖ heavy_minus_sign,🆗 ok,ℹ️ information_source`;

const entries = () => COMMON.split(/,\s*/).map((entry) => entry.split(" "));
const bare = (emoji = "") => emoji.replace("\ufe0f", "");

export const emojiNamed = (name: string): string | undefined => entries().find((entry) => entry.includes(name))?.[0];

export const nameOfEmoji = (emoji: string): string | undefined =>
  entries().find(([own]) => bare(own) === bare(emoji))?.[1];
