package io.tenon.connect.benchmarks.workload;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.kafka.Topics;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Topics that are filled with orders, and a model of the tables that a sink must make of them. Each
 * table has the name of its topic.
 */
public final class Workload {
  /** The scale at which a workload runs in a small heap. */
  public static final int LARGE = 10;

  private static final int PAGE = 300_000;
  private static final int RECORDS = 600_000;
  private static final int WIDE_RECORDS = 200_000;
  private static final int ABSENT = -1;

  public final KeyPattern keyPattern;
  public final WorkloadShape shape;
  public final List<String> topics;
  public final int records;
  private final LocalStack stack;
  private final int[] lastSeqOfKey;

  /** For each partition, a query that finds a row once its last record has been written. */
  private final List<String> endQueries = new ArrayList<>();

  public enum KeyPattern {
    /** Each record has a new key. */
    DISTINCT,
    /** Ten records for each key, chosen uniformly, and 5% of them tombstones. */
    CHANGELOG;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Fills the topics. A shape other than {@code PLAIN} is supported only with distinct keys. */
  public Workload(
      KeyPattern keyPattern, WorkloadShape shape, int scale, LocalStack stack, Topics broker) {
    this.keyPattern = keyPattern;
    this.shape = shape;
    this.stack = stack;
    topics =
        IntStream.range(0, shape.tables)
            .mapToObj(
                i ->
                    keyPattern
                        + "_"
                        + shape.name().toLowerCase(Locale.ROOT)
                        + "_x"
                        + scale
                        + "_"
                        + i)
            .toList();
    records = (shape == WorkloadShape.WIDE ? WIDE_RECORDS : RECORDS) * scale;
    lastSeqOfKey = new int[keyPattern == KeyPattern.DISTINCT ? records : records / 10];
    Arrays.fill(lastSeqOfKey, ABSENT);
    fill(broker);
  }

  /** The options that any sink needs to consume this workload. */
  public Map<String, String> consumerOptions(boolean ownConverter) {
    Map<String, String> config =
        JdbcSinkCandidate.consumerOptions(String.join(",", topics), shape, ownConverter);
    if (shape == WorkloadShape.AVRO) {
      for (String part : List.of("key", "value")) {
        config.remove(part + ".converter.schema.content");
        config.put(part + ".converter", ConverterCandidate.TENON_AVRO.className);
        config.put(part + ".converter.schema.registry.url", stack.registry().url());
      }
    }
    return config;
  }

  /** A query that returns a row as soon as the sink has written anything. */
  public String startQuery() {
    return topics.stream()
        .map(table -> "(SELECT 1 FROM " + table + " LIMIT 1)")
        .collect(joining(" UNION ALL "));
  }

  public List<String> endQueries() {
    return endQueries;
  }

  /**
   * Compares every column of every row with the model.
   *
   * @param modifier what follows a table's name in a query of its final rows
   */
  public boolean matchesModel(Function<String, List<String>> database, String modifier) {
    long missing = IntStream.of(lastSeqOfKey).filter(seq -> seq != ABSENT).count();
    int page = PAGE / shape.ordersPerRecord;
    for (String table : topics) {
      for (int first = 0; first < lastSeqOfKey.length; first += page) {
        for (String row :
            database.apply(
                "SELECT * FROM "
                    + table
                    + modifier
                    + " WHERE id >= "
                    + first
                    + " AND id < "
                    + (first + page))) {
          List<String> values = List.of(row.split("\\|", -1));
          int id = Integer.parseInt(values.get(0));
          if (!table.equals(topicOf(id)) || !shape.isRow(values, id, lastSeqOfKey[id])) {
            return false;
          }
          missing--;
        }
      }
    }
    return missing == 0;
  }

  private String topicOf(int key) {
    return topics.get(key % shape.tables);
  }

  private void fill(Topics broker) {
    topics.forEach(topic -> broker.create(topic, shape.partitions));
    AvroOrders avro = shape == WorkloadShape.AVRO ? new AvroOrders(stack.registry()) : null;
    SplittableRandom random = new SplittableRandom(1);
    for (int seq = 0; seq < records; seq++) {
      int key = keyPattern == KeyPattern.DISTINCT ? seq : random.nextInt(lastSeqOfKey.length);
      boolean last = seq >= records - shape.tables * shape.partitions;
      boolean tombstone = keyPattern == KeyPattern.CHANGELOG && random.nextInt(20) == 0 && !last;
      lastSeqOfKey[key] = tombstone ? ABSENT : seq;
      if (avro == null) {
        broker.send(
            new ProducerRecord<>(
                topicOf(key),
                key % shape.partitions,
                ShopOrder.key(key),
                tombstone ? null : shape.json(key, seq)));
      } else {
        broker.sendBytes(
            new ProducerRecord<>(topicOf(key), avro.key(key), avro.value(ShopOrder.of(key, seq))));
      }
      if (last) {
        endQueries.add(
            "SELECT 1 FROM " + topicOf(key) + " WHERE id = " + key + " AND seq = " + seq);
      }
    }
    broker.flush();
  }
}
