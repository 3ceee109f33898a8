package io.tenon.connect.sql.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.physical.PhysicalPlan;
import io.tenon.connect.sql.runtime.TopicLimits;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * Checks, creates and resets what a script keeps in its cluster. Every method can be repeated after
 * an {@link OutageException}.
 */
public final class Deployer {
  private static final byte[] PLAN_KEY = "plan".getBytes(UTF_8);

  private final SqlOptions options;
  private final TopicAdmin admin;
  private final Clock clock;
  private final ApplicationNames names;
  private final ControlTopic planTopic;
  private final ApplicationOffsets offsets;

  public Deployer(SqlOptions options, TopicAdmin admin, Clock clock) {
    this.options = options;
    this.admin = admin;
    this.clock = clock;
    names = ApplicationNames.of(options.connector());
    planTopic = new ControlTopic(names.planTopic(), options.client(), admin);
    offsets = new ApplicationOffsets(names, admin);
  }

  /** Checks a script at its submission, and changes nothing. Throws {@link OptionException}. */
  public void check(PhysicalPlan plan) {
    ScriptTopics topics = new ScriptTopics(options, plan.logical(), admin);
    topics.requireSources();
    topics.checkExisting();
    StoredPlan stored = storedPlan();
    if (stored != null) {
      stored.requireCompatible(plan, names);
    }
  }

  /**
   * Makes the cluster ready for a task. Only the first task sets up a script that has never run.
   * For any other this returns null until that is done.
   */
  public @Nullable Deployment deploy(PhysicalPlan plan, boolean isFirstTask) {
    ScriptTopics topics = new ScriptTopics(options, plan.logical(), admin);
    topics.requireSources();
    StoredPlan stored = storedPlan();
    if (stored == null && !isFirstTask) {
      return null;
    } else if (stored != null) {
      stored.requireCompatible(plan, names);
    }
    topics.create();
    stored = stored == null ? setUp(plan, topics) : stored;
    Set<String> sources =
        plan.scans().stream()
            .map(scan -> scan.relation().topic().name())
            .collect(Collectors.toSet());
    if (!sources.isEmpty()) {
      offsets.requireOffsets(sources);
    }
    stored
        .tables()
        .forEach((topic, partitions) -> requireSamePartitions(topics.existing(topic), partitions));
    if (isFirstTask && !plan.logical().insertedRows().isEmpty()) {
      new ValueInserter(
              options,
              topics,
              new ControlTopic(names.insertsTopic(), options.client(), admin),
              clock)
          .insert(plan.logical().insertedRows());
    }
    Map<String, TopicLimits> limits = new HashMap<>();
    topics.names().forEach(topic -> limits.put(topic, topics.limits(topic)));
    TopicAdmin.Topic marker = topics.existing(planTopic.name());
    return new Deployment(
        names,
        admin.call(client -> client.describeCluster().clusterId()),
        marker.id(),
        Stream.concat(Stream.of(marker), topics.names().stream().map(topics::existing)).toList(),
        stored.tables().keySet(),
        sources.stream()
            .filter(topic -> requireNonNull(limits.get(topic)).needsKey())
            .collect(Collectors.toSet()),
        stored.shuffles(),
        limits);
  }

  /**
   * Forgets all state, and keeps the results. The plan topic goes last, so a reset that is cut
   * short leaves a script that asks for another.
   */
  public void reset() {
    StoredPlan stored = storedPlan();
    offsets.delete();
    (stored == null ? List.<String>of() : stored.internalTopics()).forEach(this::delete);
    delete(planTopic.name());
  }

  /** Returns the group's committed offsets. */
  public Map<TopicPartition, Long> committed() {
    return offsets.committed();
  }

  /**
   * Throws if a topic has been replaced, or if the keys of a table have moved between partitions.
   */
  public void requireUnchanged(Deployment deployment) {
    for (TopicAdmin.Topic known : deployment.topics()) {
      TopicAdmin.Topic topic = admin.find(known.name());
      if (topic == null || !topic.id().equals(known.id())) {
        throw new MisconfigurationException(
            "the topic "
                + known.name()
                + " has been deleted while the script ran; restart the task, or stop the connector"
                + " and reset its offsets to compute everything again");
      } else if (deployment.tables().contains(known.name())) {
        requireSamePartitions(topic, known.partitionCount());
      }
    }
  }

  private StoredPlan setUp(PhysicalPlan plan, ScriptTopics topics) {
    StoredPlan stored =
        StoredPlan.of(plan, names, topic -> topics.existing(topic).partitionCount());
    // If only the plan topic has been deleted, the rest of an earlier script is still there.
    offsets.delete();
    stored.internalTopics().forEach(this::delete);
    Map<TopicAdmin.Topic, Long> starts = new HashMap<>();
    plan.scans()
        .forEach(
            scan ->
                starts.put(
                    topics.existing(scan.relation().topic().name()),
                    scan.relation().topic().startFrom()));
    offsets.commitStarts(starts);
    planTopic.create();
    topics.existing(planTopic.name());
    try (KafkaProducer<byte[], byte[]> producer = options.client().producer(0)) {
      producer.send(new ProducerRecord<>(planTopic.name(), PLAN_KEY, stored.write())).get();
    } catch (ExecutionException e) {
      throw TopicAdmin.classify(options.client(), requireNonNullElse(e.getCause(), e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConnectException("Interrupted while storing the plan", e);
    }
    return stored;
  }

  private @Nullable StoredPlan storedPlan() {
    List<ConsumerRecord<byte[], byte[]>> records = planTopic.read(clock);
    return records.isEmpty() ? null : StoredPlan.read(records.get(records.size() - 1).value());
  }

  private void delete(String topic) {
    try {
      if (admin.find(topic) != null) {
        admin.call(client -> client.deleteTopics(List.of(topic)).all());
      }
    } catch (OutageException e) {
      if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
        throw e;
      }
    }
  }

  private static void requireSamePartitions(TopicAdmin.Topic topic, int partitions) {
    if (topic.partitionCount() != partitions) {
      throw new MisconfigurationException(
          ("the topic "
                  + topic.name()
                  + " has grown from "
                  + partitions
                  + " to "
                  + topic.partitionCount()
                  + " partitions, so a key of its")
              + " table may have rows in two of them. Fill a new topic with the table, as with a"
              + " new snapshot, and run the script on that");
    }
  }
}
