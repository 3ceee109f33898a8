package io.tenon.connect.core.join.cache;

import io.tenon.connect.core.join.LookupTable;
import io.tenon.connect.core.value.Keys;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Queries a table with each distinct key once, and counts the queries. It always answers every key,
 * which the caches in front of it rely on.
 */
record MeteredTable(LookupTable table, LookupMetrics metrics) implements LookupTable {
  @Override
  public Signature signature() {
    return table.signature();
  }

  @Override
  public List<List<@Nullable Object[]>> find(List<Object[]> keys, long missAgeMs) {
    Map<Object, Integer> indexes = new HashMap<>(2 * keys.size());
    List<Object[]> distinct = new ArrayList<>(keys.size());
    int[] indexOf = new int[keys.size()];
    for (int i = 0; i < indexOf.length; i++) {
      indexOf[i] = indexes.computeIfAbsent(Keys.identity(keys.get(i)), absent -> distinct.size());
      if (indexOf[i] == distinct.size()) {
        distinct.add(keys.get(i));
      }
    }
    List<List<@Nullable Object[]>> found = new ArrayList<>(distinct.size());
    while (found.size() < distinct.size()) {
      List<Object[]> remaining = distinct.subList(found.size(), distinct.size());
      found.addAll(metrics.load(() -> table.find(remaining, missAgeMs)));
    }
    metrics.misses.add(keys.size());
    return IntStream.of(indexOf).mapToObj(found::get).toList();
  }
}
