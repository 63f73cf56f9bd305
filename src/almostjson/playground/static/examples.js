export const examples = {
  "Model reply": {
    text: `Sure! Here is the order 🎉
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
  "Cut off": { text: '{"title": "Tides", "chapters": [{"n": 1, "text": "The water came' },
  "Python repr": { text: "{'id': 7_001, 'tags': ('new', 'sale'), 'stock': None, 3: True}" },
  "Refused": { text: '{\n  "state": pending,\n  "total": 117 * 3\n}' },
  "Schema": {
    text: 'Like {"name": "example"}, the answer is {"name": "Mina", "age": 31}.',
    schema: '{"type": "object", "required": ["name", "age"]}',
  },
  "Ruby, by a grammar module": { text: '{"a" => nil, :size => 3}', ruby: true },
};
