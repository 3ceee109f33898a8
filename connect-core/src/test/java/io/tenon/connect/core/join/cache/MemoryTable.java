package io.tenon.connect.core.join.cache;

import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.join.LookupTable;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import org.apache.kafka.connect.data.Field;

/** A table of rows that each have a whole-number key and one text. It records what it is asked. */
public final class MemoryTable implements ScannableTable {
  public final List<List<Long>> queries = new CopyOnWriteArrayList<>();
  volatile boolean unavailable;
  volatile int maxKeysAnswered = Integer.MAX_VALUE;

  /** Runs in a scan, after the last row has been handed over. */
  volatile Runnable duringScan = () -> {};

  private final Signature signature =
      new Signature("t", List.of(INTEGER_KEYS), List.of(new Field("v", 0, null)), false);
  private final List<Row> rows = new CopyOnWriteArrayList<>();

  private record Row(long key, String value) {}

  public void insert(long key, String value) {
    rows.add(new Row(key, value));
  }

  void update(long key, String value) {
    rows.replaceAll(row -> row.key == key ? new Row(key, value) : row);
  }

  /** Looks keys up in any table, and returns the first column of each key's rows. */
  static List<String> values(LookupTable table, long missAgeMs, long... keys) {
    return table
        .find(LongStream.of(keys).mapToObj(key -> new Object[] {key}).toList(), missAgeMs)
        .stream()
        .map(found -> String.join(",", found.stream().map(row -> (String) row[0]).toList()))
        .toList();
  }

  @Override
  public Signature signature() {
    return signature;
  }

  @Override
  public List<List<Object[]>> find(List<Object[]> keys, long missAgeMs) {
    List<Long> ids = keys.stream().map(key -> (Long) key[0]).toList();
    queries.add(ids);
    requireAvailable();
    return ids.stream()
        .limit(maxKeysAnswered)
        .map(
            id ->
                rows.stream()
                    .filter(row -> row.key == id)
                    .map(row -> new Object[] {row.value})
                    .toList())
        .toList();
  }

  @Override
  public void scan(BiConsumer<Object[], Object[]> keyAndRow) {
    requireAvailable();
    rows.forEach(row -> keyAndRow.accept(new Object[] {row.key}, new Object[] {row.value}));
    duringScan.run();
  }

  private void requireAvailable() {
    if (unavailable) {
      throw new OutageException("the table is unavailable", null);
    }
  }
}
