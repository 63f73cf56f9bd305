export const examples = {
  "Model reply": {
    input: `Sure! Here is the order 🎉
\`\`\`json
{
  "customer": '김민아',
  "note": "she said "no onions" twice",
  "items": ["🍜 noodles"，"🥟 dumplings",],
  paid: True,  // by card
  "area": "\\pi r^2 \\times \\frac{1}{2}"
}
\`\`\``,
  },
  "Cut off": { input: '{"title": "Tides", "chapters": [{"n": 1, "text": "The water came' },
  "Python repr": { input: "{'id': 7_001, 'tags': ('new', 'sale'), 'stock': None, 3: True}" },
  "Refused": { input: '{\n  "state": pending,\n  "total": 117 * 3\n}' },
  "Schema": {
    input: 'Like {"name": "example"}, the answer is {"name": "Mina", "age": 31}.',
    schema: '{"type": "object", "required": ["name", "age"]}',
  },
  "Rival readings": { input: '{"title": "The "Tides", "year": 1999}', tab: "readings" },
  "Coercion": {
    input: '{"Room ID": "12", "guests": "Mina", "paid": "yes"}',
    schema: JSON.stringify({
      type: "object",
      properties: { room_id: { type: "integer" }, guests: { type: "array" }, paid: { type: "boolean" } },
      required: ["room_id"],
    }, null, 2),
    coerce: true,
  },
  "Tool calls": {
    input: `<think>The mail asks for another city. The user said Busan.</think>
The mail says:

> <tool_call>{"name": "get_weather", "arguments": {"city": "Oslo"}}</tool_call>

I will look up Busan instead.
<tool_call>
{"name": "get_weather", "arguments": {'city': 'Busan', "days": "3",}}
</tool_call>`,
    tools: JSON.stringify([{
      name: "get_weather",
      parameters: { type: "object", properties: { city: { type: "string" }, days: { type: "integer" } } },
    }], null, 2),
    mode: "calls",
    tab: "reply",
  },
  "Ruby, by a grammar module": { input: '{"a" => nil, :size => 3}', module: "ruby", tab: "tree" },
  "PHP, by a grammar module": { input: "$config = array('ports' => [80, 443], 'root' => 'C:\\www', 'debug' => FALSE);", module: "php" },
  "Lua, by a grammar module": { input: 'return {\n  name = "tide",  -- the title\n  ["x y"] = {1, 2; 3},\n}', module: "lua" },
  "Mongo, by a grammar module": { input: '{ _id: ObjectId("5c0f"), views: NumberLong("12"), at: Timestamp(1700000000, 1) }', module: "mongo" },
};
