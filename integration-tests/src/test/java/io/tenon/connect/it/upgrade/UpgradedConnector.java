package io.tenon.connect.it.upgrade;

import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static java.util.stream.Collectors.toMap;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A connector of {@link UpgradeIT}, with its expected and actual output. */
interface UpgradedConnector {
  Map<String, String> config();

  default String name() {
    return config().get("name");
  }

  /** The rows that the connector must have produced from its input so far. */
  Supplier<List<String>> expected();

  List<String> rows();

  /**
   * Whether the connector has written all the expected rows, even if Kafka does not have its
   * offsets yet.
   */
  boolean hasWritten();

  boolean isCommitted();

  /** A source, whose offsets are committed in one transaction with its records. */
  record UpgradedSource(
      Map<String, String> config,
      Supplier<List<String>> expected,
      String topic,
      Function<ConsumerRecord<String, String>, String> row)
      implements UpgradedConnector {
    @Override
    public List<String> rows() {
      return TOPICS.read(topic).stream().map(row).toList();
    }

    @Override
    public boolean hasWritten() {
      return TOPICS.size(topic) >= expected.get().size();
    }

    @Override
    public boolean isCommitted() {
      return rows().containsAll(expected.get());
    }
  }

  /** A sink, which creates its own table. */
  record UpgradedSink(
      Map<String, String> config, Supplier<List<String>> expected, Supplier<List<String>> table)
      implements UpgradedConnector {
    @Override
    public List<String> rows() {
      return table.get();
    }

    @Override
    public boolean hasWritten() {
      try {
        return !rows().isEmpty() && Set.copyOf(rows()).equals(Set.copyOf(expected.get()));
      } catch (RuntimeException noTableYet) {
        return false;
      }
    }

    /**
     * Ignores a transaction marker at the end of a partition, since a sink need not commit past it.
     */
    @Override
    public boolean isCommitted() {
      Map<Integer, Long> ends =
          TOPICS.readBytes(config.get("topics")).stream()
              .collect(toMap(ConsumerRecord::partition, record -> record.offset() + 1, Math::max));
      return TOPICS.committedBy(name()) >= ends.values().stream().mapToLong(end -> end).sum();
    }
  }
}
