package io.tenon.connect.it.script;

import java.math.BigDecimal;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Random changes, which go to a table's topic as upserts, tombstones and Debezium events, and to a
 * stream's topic out of order. The same changes are given as statements for PostgreSQL.
 */
final class RandomRecords {
  static final String TABLES =
      """
      CREATE TABLE final_rows (k bigint, n bigint, m bigint, d numeric(20, 2), s text);
      CREATE TABLE versions (LIKE final_rows, t bigint, present boolean);
      CREATE TABLE all_rows (LIKE final_rows, t bigint, w bigint)
      """;

  private static final int KEYS = 30;
  private static final long END_OF_TIME = 1_000_000_000;

  private final Random random;
  private final String topic;
  private final int tablePartitions;
  private final long[] watermarks;
  private final Consumer<ProducerRecord<String, String>> sender;
  private long now;

  RandomRecords(
      Random random,
      String topic,
      int tablePartitions,
      int streamPartitions,
      Consumer<ProducerRecord<String, String>> sender) {
    this.random = random;
    this.topic = topic;
    this.tablePartitions = tablePartitions;
    this.sender = sender;
    watermarks = new long[streamPartitions];
  }

  /** Sends changes, and returns the statements that make them in PostgreSQL. */
  String send(int count) {
    StringBuilder sql = new StringBuilder();
    for (int i = 0; i < count; i++) {
      now += 1 + random.nextInt(15);
      int key = random.nextInt(KEYS);
      boolean asEvent = key % 2 == 0;
      String keyText = asEvent ? "{\"k\":" + key + "}" : Integer.toString(key);
      // No partitioner of Kafka's own would choose these partitions.
      int partition = key / 3 % tablePartitions;
      sql.append("DELETE FROM final_rows WHERE k = " + key + ";");
      if (random.nextInt(5) == 0) {
        String delete =
            asEvent && random.nextBoolean() ? "{\"op\":\"d\",\"before\":{},\"source\":{}}" : null;
        sender.accept(new ProducerRecord<>(topic, partition, now, keyText, delete));
        sender.accept(
            new ProducerRecord<String, String>(topic + "_log", 0, now, keyText, (String) null));
        sql.append(
            "INSERT INTO versions (k, t, present) VALUES (%d, %d, FALSE);".formatted(key, now));
        continue;
      }
      Object[] values =
          Stream.of(
                  random.nextInt(20) - 5,
                  random.nextInt(5),
                  BigDecimal.valueOf(random.nextInt(2000) - 500, 2),
                  "'" + "abcé".charAt(random.nextInt(4)) + "'")
              .map(value -> random.nextInt(8) == 0 ? null : value)
              .toArray();
      String row = "{'n':%s,'m':%s,'d':%s,'s':%s}".formatted(values).replace('\'', '"');
      sender.accept(
          new ProducerRecord<>(
              topic,
              partition,
              now,
              keyText,
              asEvent ? "{\"op\":\"u\",\"source\":{},\"after\":" + row + "}" : row));
      long time = Math.max(0, now - (random.nextInt(4) == 0 ? random.nextInt(250) : 0));
      int streamPartition = random.nextInt(watermarks.length);
      watermarks[streamPartition] = Math.max(watermarks[streamPartition], time);
      sender.accept(new ProducerRecord<>(topic + "_log", streamPartition, time, keyText, row));
      String columns = key + ", %s, %s, %s, %s".formatted(values);
      sql.append("INSERT INTO final_rows VALUES (%s);".formatted(columns))
          .append("INSERT INTO versions VALUES (%s, %d, TRUE);".formatted(columns, now))
          .append(
              "INSERT INTO all_rows VALUES (%s, %d, %d);"
                  .formatted(columns, time, watermarks[streamPartition]));
    }
    return sql.toString();
  }

  /** Moves every partition's watermark past every window. */
  void end() {
    for (int i = 0; i < tablePartitions; i++) {
      sender.accept(new ProducerRecord<>(topic, i, END_OF_TIME, Integer.toString(-1 - i), "{}"));
    }
    for (int i = 0; i < watermarks.length; i++) {
      sender.accept(new ProducerRecord<>(topic + "_log", i, END_OF_TIME, "-1", "{}"));
    }
  }
}
