package io.tenon.connect.sql.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.sql.codec.BinaryOutput;
import io.tenon.connect.sql.codec.ValueCodec;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.execution.TopicLimits;
import io.tenon.connect.sql.format.ResultEncoder;
import io.tenon.connect.sql.logical.LogicalPlan.InsertedRow;
import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.logical.TopicColumn;
import io.tenon.connect.sql.logical.TopicRelation;
import io.tenon.connect.sql.state.StateFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * Writes the rows of {@code INSERT INTO ... VALUES}, each once. One transaction writes the rows and
 * their fingerprints, which go to a topic of their own. A reset keeps that topic, because it keeps
 * the topics that hold the rows.
 *
 * <p>The key of a fingerprint's record names a key of a table, or one occurrence of a row in a
 * stream. Its value is a hash of the rows that were last written for that. This is a stored format.
 */
final class ValueInserter {
  private final SqlOptions options;
  private final ScriptTopics topics;
  private final ControlTopic inserted;
  private final Clock clock;
  private final Map<String, ResultEncoder> encoders = new HashMap<>();
  private final Map<String, TopicLimits> limits = new HashMap<>();

  ValueInserter(SqlOptions options, ScriptTopics topics, ControlTopic inserted, Clock clock) {
    this.options = options;
    this.topics = topics;
    this.inserted = inserted;
    this.clock = clock;
  }

  /** Throws {@link OptionException} for a time that an existing topic refuses as too far ahead. */
  void check(List<InsertedRow> rows) {
    for (InsertedRow row : rows) {
      if (row.row()[RowField.ROWTIME] instanceof Long time
          && time > clock.millis()
          && topics.exists(row.relation().topic().name())) {
        requireAccepted(row, new byte[0], null, new RecordHeaders());
      }
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The commit throws if any record has failed.
  void insert(List<InsertedRow> rows) {
    if (rows.isEmpty()) {
      return;
    }
    inserted.create();
    topics.existing(inserted.name());
    try (KafkaProducer<byte[], byte[]> producer =
        options
            .client()
            .producer(0, Map.of(ProducerConfig.TRANSACTIONAL_ID_CONFIG, inserted.name()))) {
      // This fences an earlier instance of the task, and settles any transaction that it left open.
      producer.initTransactions();
      Map<String, String> written = new HashMap<>();
      inserted
          .read(clock)
          .forEach(
              record ->
                  written.put(new String(record.key(), UTF_8), new String(record.value(), UTF_8)));
      Map<String, String> topicIds = new HashMap<>();
      List<String> names =
          namesOf(
              rows, topic -> topicIds.computeIfAbsent(topic, name -> topics.existing(name).id()));
      Map<String, String> changed = hashesOf(rows, names);
      changed.entrySet().removeAll(written.entrySet());
      List<ProducerRecord<byte[], byte[]>> records =
          IntStream.range(0, rows.size())
              .filter(i -> changed.containsKey(names.get(i)))
              .mapToObj(i -> record(rows.get(i)))
              .toList();
      if (!records.isEmpty()) {
        producer.beginTransaction();
        records.forEach(producer::send);
        changed.forEach(
            (name, hash) ->
                producer.send(
                    new ProducerRecord<>(
                        inserted.name(), name.getBytes(UTF_8), hash.getBytes(UTF_8))));
        producer.flush();
        producer.commitTransaction();
      }
    } catch (OptionException | ConnectException e) {
      throw e;
    } catch (KafkaException e) {
      throw TopicAdmin.classify(options.client(), requireNonNullElse(e.getCause(), e));
    }
  }

  /**
   * Returns the key of each row's fingerprint. It has the topic's ID, so a new topic gets the rows
   * again.
   */
  static List<String> namesOf(List<InsertedRow> rows, UnaryOperator<String> topicIds) {
    Map<String, Integer> occurrences = new HashMap<>();
    List<String> names = new ArrayList<>();
    for (InsertedRow row : rows) {
      TopicRelation relation = row.relation();
      String name =
          (StateFormat.VERSION + "/" + topicIds.apply(relation.topic().name()) + "/")
              + hash(
                  row,
                  relation.isTable()
                      ? IntStream.of(relation.indexesOf(TopicColumn.RecordPart.KEY))
                      : IntStream.range(0, row.row().length));
      names.add(relation.isTable() ? name : name + "/" + occurrences.merge(name, 1, Integer::sum));
    }
    return names;
  }

  /** Returns the hash of the last row that has each name. */
  static Map<String, String> hashesOf(List<InsertedRow> rows, List<String> names) {
    Map<String, String> hashes = new LinkedHashMap<>();
    for (int i = 0; i < rows.size(); i++) {
      hashes.put(names.get(i), hash(rows.get(i), IntStream.range(0, rows.get(i).row().length)));
    }
    return hashes;
  }

  /** Nulls are left out and names are sorted, so that columns can be added and moved. */
  private static String hash(InsertedRow row, IntStream columns) {
    Map<String, Integer> byName = new TreeMap<>();
    List<RowField> fields = row.relation().fields();
    columns
        .filter(i -> row.row()[i] != null)
        .forEach(i -> byName.put(fields.get(i).name().toUpperCase(Locale.ROOT), i));
    BinaryOutput out = new BinaryOutput();
    byName.forEach(
        (name, i) ->
            ValueCodec.canonical(fields.get(i).type())
                .write(out.writeTerminated(name.getBytes(UTF_8)), row.row()[i]));
    return UUID.nameUUIDFromBytes(out.toByteArray()).toString();
  }

  private ProducerRecord<byte[], byte[]> record(InsertedRow row) {
    ResultEncoder encoder =
        encoders.computeIfAbsent(
            row.relation().name(), name -> new ResultEncoder(row.relation(), options));
    Headers headers = new RecordHeaders();
    try {
      byte[] key = encoder.key(row.row(), headers);
      byte[] value = encoder.value(row.row(), headers);
      requireAccepted(row, key, value, headers);
      return new ProducerRecord<>(
          row.relation().topic().name(),
          null,
          (Long) row.row()[RowField.ROWTIME],
          key,
          value,
          headers);
    } catch (BadRecordException e) {
      throw SqlOptions.mistake(row.location(), String.valueOf(e.getMessage()));
    }
  }

  private void requireAccepted(
      InsertedRow row, byte @Nullable [] key, byte @Nullable [] value, Headers headers) {
    String topic = row.relation().topic().name();
    long aheadMs = row.row()[RowField.ROWTIME] instanceof Long time ? time - clock.millis() : 0;
    String refusal =
        limits.computeIfAbsent(topic, topics::limits).refusal(key, value, headers, aheadMs);
    if (refusal != null) {
      throw SqlOptions.mistake(row.location(), "the topic " + topic + " would refuse " + refusal);
    }
  }
}
