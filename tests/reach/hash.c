// Wrong in the store after a hit, at the third link of a bucket or later.
struct entry { struct entry *next; unsigned key; int hits; };
struct table { struct entry **buckets; unsigned mask; };
int f(struct table *table, unsigned key) {
  unsigned hash = key * 2654435761u >> 7;
  int depth = 0;
  for (struct entry *entry = table->buckets[hash & table->mask]; entry; entry = entry->next, depth++)
    if (entry->key == (key ^ 0x5bd1e995) && depth > 1) { entry->hits += RIGHT_OR(1, 2); return 1; }
  return 0;
}
