package io.tenon.connect.benchmarks.script;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tenon.connect.benchmarks.harness.BenchmarkResult;
import io.tenon.connect.localstack.kafka.Topics;
import io.tenon.connect.localstack.process.Unchecked;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a model gives, and their comparison with a topic of JSON results.
 *
 * <p>Numbers are compared to two decimal places. Only a hash of each expected row is kept, so the
 * model is run again to name a row that is missing.
 */
public final class ExpectedRows {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final boolean isTable;
  private final List<String> columns;
  private final Consumer<Rows> model;
  private final long[] hashes;

  /** Takes a model's rows in any order, each with its values in the order of the columns. */
  public interface Rows {
    void add(@Nullable Object... values);
  }

  private ExpectedRows(boolean isTable, String columns, Consumer<Rows> model) {
    this.isTable = isTable;
    this.columns = List.of(columns.split(", "));
    this.model = model;
    LongStream.Builder expected = LongStream.builder();
    model.accept(values -> expected.add(hash(text(values))));
    hashes = expected.build().sorted().toArray();
  }

  /**
   * Expects each row as one record. The columns are separated by commas, and the first of them may
   * be a record's key.
   */
  public static ExpectedRows stream(String columns, Consumer<Rows> model) {
    return new ExpectedRows(false, columns, model);
  }

  /** Expects each row as the last record of a key. Every other key must end with a tombstone. */
  public static ExpectedRows table(String columns, Consumer<Rows> model) {
    return new ExpectedRows(true, columns, model);
  }

  /** Returns when the last result was written. Throws unless the topic has exactly these rows. */
  public long check(Topics topics, String output) {
    BitSet found = new BitSet(hashes.length);
    Map<ByteBuffer, ConsumerRecord<byte[], byte[]>> lastOfKey = new HashMap<>();
    AtomicLong lastWritten = new AtomicLong();
    topics.scan(
        output,
        record -> {
          lastWritten.accumulateAndGet(record.timestamp(), Math::max);
          if (!isTable) {
            mark(record, found);
          } else if (record.value() == null) {
            lastOfKey.remove(ByteBuffer.wrap(record.key()));
          } else {
            lastOfKey.put(ByteBuffer.wrap(record.key()), record);
          }
        });
    lastOfKey.values().forEach(record -> mark(record, found));
    int missing = found.nextClearBit(0);
    if (missing < hashes.length) {
      throw new IllegalStateException(
          BenchmarkResult.format(
              "%s lacks %,d of %,d rows, such as %s = %s",
              output,
              hashes.length - found.cardinality(),
              hashes.length,
              columns,
              rowWithHash(hashes[missing])));
    }
    return lastWritten.get();
  }

  private void mark(ConsumerRecord<byte[], byte[]> record, BitSet found) {
    @Nullable Object[] values = values(record);
    int start = columns.indexOf("window_start");
    // A product that sends changes also sends the windows of a sentinel.
    if (start >= 0 && values[start] instanceof Number time && time.longValue() >= EventTime.END) {
      return;
    }
    String row = text(values);
    int index = Arrays.binarySearch(hashes, hash(row));
    if (index < 0 || found.get(index)) {
      throw new IllegalStateException(
          BenchmarkResult.format(
              "%s has %s row at offset %d: %s = %s",
              record.topic(),
              index < 0 ? "an unexpected" : "a repeated",
              record.offset(),
              columns,
              row));
    }
    found.set(index);
  }

  private @Nullable Object[] values(ConsumerRecord<byte[], byte[]> record) {
    JsonNode value = parse(record.value());
    @Nullable Object[] values = new Object[columns.size()];
    for (int i = 0; i < values.length; i++) {
      JsonNode node = value.path(columns.get(i));
      if (node.isMissingNode()) {
        JsonNode key = parse(record.key());
        node = i == 0 && key.isValueNode() ? key : key.path(columns.get(i));
      }
      values[i] =
          node.isNumber() ? node.numberValue() : node.isMissingNode() ? null : node.asText();
    }
    return values;
  }

  /** Leaves out the window that ends a windowed key. Its times start with a zero byte. */
  private static JsonNode parse(byte @Nullable [] bytes) {
    if (bytes == null) {
      return JSON.missingNode();
    }
    int end = 0;
    while (end < bytes.length && bytes[end] != 0) {
      end++;
    }
    int length = end;
    return Unchecked.call(() -> JSON.readTree(bytes, 0, length));
  }

  private String rowWithHash(long wanted) {
    StringBuilder found = new StringBuilder();
    model.accept(values -> found.append(hash(text(values)) == wanted ? text(values) : ""));
    return found.toString();
  }

  private static String text(@Nullable Object[] values) {
    StringJoiner text = new StringJoiner(", ", "[", "]");
    for (Object value : values) {
      text.add(value instanceof Number number ? rounded(number) : String.valueOf(value));
    }
    return text.toString();
  }

  private static String rounded(Number number) {
    long hundredths = Math.round(100 * number.doubleValue());
    return hundredths % 100 == 0
        ? Long.toString(hundredths / 100)
        : Double.toString(hundredths / 100.0);
  }

  /** This is FNV-1a with 64 bits. */
  private static long hash(String row) {
    long hash = 0xcbf29ce484222325L;
    for (int i = 0; i < row.length(); i++) {
      hash = (hash ^ row.charAt(i)) * 0x100000001b3L;
    }
    return hash;
  }
}
