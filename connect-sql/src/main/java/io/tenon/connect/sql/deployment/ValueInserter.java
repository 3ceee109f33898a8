package io.tenon.connect.sql.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.format.ResultEncoder;
import io.tenon.connect.sql.logical.LogicalPlan;
import io.tenon.connect.sql.logical.RowField;
import io.tenon.connect.sql.state.RowCodec;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.connect.errors.ConnectException;

/**
 * Writes the rows of {@code INSERT INTO ... VALUES}, each once. One transaction writes the rows and
 * their fingerprints, which go to a topic of their own. A reset keeps that topic, because it keeps
 * the topics that hold the rows.
 */
final class ValueInserter {
  private final SqlOptions options;
  private final ScriptTopics topics;
  private final ControlTopic inserted;
  private final Clock clock;

  ValueInserter(SqlOptions options, ScriptTopics topics, ControlTopic inserted, Clock clock) {
    this.options = options;
    this.topics = topics;
    this.inserted = inserted;
    this.clock = clock;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The commit throws if any record has failed.
  void insert(List<LogicalPlan.InsertedRow> rows) {
    inserted.create();
    topics.existing(inserted.name());
    try (KafkaProducer<byte[], byte[]> producer =
        options
            .client()
            .producer(0, Map.of(ProducerConfig.TRANSACTIONAL_ID_CONFIG, inserted.name()))) {
      // This fences an earlier instance of the task, and settles any transaction that it left open.
      producer.initTransactions();
      Map<String, LogicalPlan.InsertedRow> missing = byFingerprint(rows);
      inserted.read(clock).forEach(record -> missing.remove(new String(record.key(), UTF_8)));
      if (!missing.isEmpty()) {
        producer.beginTransaction();
        Map<String, ResultEncoder> encoders = new HashMap<>();
        missing.forEach(
            (fingerprint, row) -> {
              producer.send(
                  record(
                      row,
                      encoders.computeIfAbsent(
                          row.relation().name(),
                          name -> new ResultEncoder(row.relation(), options))));
              producer.send(
                  new ProducerRecord<>(inserted.name(), fingerprint.getBytes(UTF_8), new byte[0]));
            });
        producer.flush();
        producer.commitTransaction();
      }
    } catch (KafkaException e) {
      throw e instanceof ConnectException
          ? e
          : TopicAdmin.classify(options.client(), requireNonNullElse(e.getCause(), e));
    }
  }

  /** A fingerprint has the topic's ID, the row's values, and how many equal rows come before it. */
  private Map<String, LogicalPlan.InsertedRow> byFingerprint(List<LogicalPlan.InsertedRow> rows) {
    Map<String, String> topicIds = new HashMap<>();
    Map<String, Integer> occurrences = new HashMap<>();
    Map<String, LogicalPlan.InsertedRow> fingerprinted = new LinkedHashMap<>();
    for (LogicalPlan.InsertedRow row : rows) {
      // Nulls are left out, so that a column can be added to the relation.
      int[] given =
          IntStream.range(0, row.row().length).filter(i -> row.row()[i] != null).toArray();
      String content =
          topicIds.computeIfAbsent(
                  row.relation().topic().name(), name -> topics.existing(name).id())
              + "/"
              + UUID.nameUUIDFromBytes(
                  RowCodec.ofValue(row.relation().fields(), given).encode(row.row()));
      fingerprinted.put(content + "/" + occurrences.merge(content, 1, Integer::sum), row);
    }
    return fingerprinted;
  }

  private static ProducerRecord<byte[], byte[]> record(
      LogicalPlan.InsertedRow row, ResultEncoder encoder) {
    Headers headers = new RecordHeaders();
    try {
      return new ProducerRecord<>(
          row.relation().topic().name(),
          null,
          (Long) row.row()[RowField.ROWTIME],
          encoder.key(row.row(), headers),
          encoder.value(row.row(), headers),
          headers);
    } catch (BadRecordException e) {
      throw SqlOptions.mistake(row.location(), String.valueOf(e.getMessage()));
    }
  }
}
