package io.tenon.connect.sql.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.logical.PlanNode;
import io.tenon.connect.sql.physical.Fragment;
import io.tenon.connect.sql.physical.PhysicalPlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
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
  private final InternalTopics internalTopics;
  private final ApplicationOffsets offsets;

  public Deployer(SqlOptions options, TopicAdmin admin, Clock clock) {
    this.options = options;
    this.admin = admin;
    this.clock = clock;
    names = ApplicationNames.of(options.connector());
    planTopic = new ControlTopic(names.planTopic(), options.client(), admin);
    internalTopics = new InternalTopics(options, names, admin);
    offsets = new ApplicationOffsets(names, admin);
  }

  /** Checks a script at its submission, and changes nothing. Throws {@link OptionException}. */
  public void check(PhysicalPlan plan) {
    ScriptTopics topics = new ScriptTopics(options, plan.logical(), admin);
    topics.requireSources();
    topics.checkExisting();
    inserter(topics).check(plan.logical().insertedRows());
    StoredPlan stored = storedPlan();
    if (stored != null) {
      requireResumable(stored, plan);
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
      requireResumable(stored, plan);
    }
    topics.create();
    stored = stored == null ? setUp(plan, topics) : stored;
    Set<String> sources = stored.firstEnds().keySet();
    if (!sources.isEmpty()) {
      offsets.requireOffsets(sources);
    }
    stored
        .tables()
        .forEach((topic, partitions) -> requireSamePartitions(topics.existing(topic), partitions));
    if (isFirstTask) {
      inserter(topics).insert(plan.logical().insertedRows());
    }
    TopicAdmin.Topic marker = topics.existing(planTopic.name());
    Stream<String> watched =
        Stream.concat(topics.names().stream(), stored.internalTopics().keySet().stream());
    return new Deployment(
        names,
        admin.call(client -> client.describeCluster().clusterId()),
        marker.id(),
        Stream.concat(Stream.of(marker), watched.map(topics::existing)).toList(),
        stored.tables().keySet(),
        sources.stream().filter(topics::isOnlyCompacted).collect(Collectors.toSet()),
        stored.firstEnds(),
        stored.shuffles(),
        topics.names().stream().collect(Collectors.toMap(topic -> topic, topics::limits)));
  }

  /**
   * Forgets all state, and keeps the results. The plan topic goes last, so a reset that is cut
   * short leaves a script that asks for another.
   */
  public void reset() {
    StoredPlan stored = storedPlan();
    offsets.delete();
    if (stored != null) {
      stored.internalTopics().keySet().forEach(internalTopics::delete);
    }
    internalTopics.delete(planTopic.name());
  }

  /** Returns the group's committed offsets. */
  public Map<TopicPartition, OffsetAndMetadata> committed() {
    return offsets.committed();
  }

  /**
   * Throws if a topic has been replaced, or if the keys of a table have moved between partitions.
   */
  public void requireUnchanged(Deployment deployment) {
    Map<String, TopicAdmin.Topic> current =
        admin.findAll(deployment.topics().stream().map(TopicAdmin.Topic::name).toList());
    for (TopicAdmin.Topic known : deployment.topics()) {
      TopicAdmin.Topic topic = current.get(known.name());
      if (topic == null || !topic.id().equals(known.id())) {
        throw new MisconfigurationException(
            "the topic "
                + known.name()
                + " has been deleted while the script ran; restart the task to see whether it can"
                + " go on");
      } else if (deployment.tables().contains(known.name())) {
        requireSamePartitions(topic, known.partitionCount());
      }
    }
  }

  /** A new topic in the place of a table's, or of an internal one, would lack the earlier rows. */
  private void requireResumable(StoredPlan stored, PhysicalPlan plan) {
    stored.requireCompatible(plan, names);
    Map<String, String> ids = new TreeMap<>(stored.internalTopics());
    ids.putAll(stored.resultTables());
    Map<String, TopicAdmin.Topic> current = admin.findAll(ids.keySet());
    ids.forEach(
        (name, id) -> {
          TopicAdmin.Topic topic = current.get(name);
          if (topic == null || !topic.id().equals(id)) {
            throw new OptionException(
                SqlOptions.SQL,
                "the topic "
                    + name
                    + " has been deleted, with what the script had written to it"
                    + StoredPlan.cure(names));
          }
        });
  }

  private StoredPlan setUp(PhysicalPlan plan, ScriptTopics topics) {
    // If only the plan topic has been deleted, the rest of an earlier script is still there.
    offsets.delete();
    ToIntFunction<String> partitions = topic -> topics.existing(topic).partitionCount();
    Map<String, Integer> shuffles = StoredPlan.shufflesOf(plan, partitions);
    Map<String, Integer> tables = new TreeMap<>();
    Map<String, List<Long>> ends = new TreeMap<>();
    Map<TopicAdmin.Topic, Long> starts = new HashMap<>();
    for (PlanNode.ScanNode scan : plan.scans()) {
      TopicAdmin.Topic topic = topics.existing(scan.relation().topic().name());
      starts.put(topic, scan.relation().topic().startFrom());
      Map<TopicPartition, Long> found =
          admin.ends(topic.partitions(), IsolationLevel.READ_UNCOMMITTED);
      ends.put(
          topic.name(),
          topic.partitions().stream()
              .map(partition -> requireNonNull(found.get(partition)))
              .toList());
      if (scan.isTable()) {
        tables.put(topic.name(), topic.partitionCount());
      }
    }
    StoredPlan stored =
        StoredPlan.of(
            plan,
            shuffles,
            tables,
            ends,
            internalTopics.replace(
                plan,
                fragment ->
                    fragment instanceof Fragment.ShuffleFragment merge
                        ? requireNonNull(shuffles.get(merge.head().stateName()))
                        : partitions.applyAsInt(fragment.input())),
            plan.logical().sinks().stream()
                .filter(PlanNode::isTable)
                .map(sink -> topics.existing(sink.relation().topic().name()))
                .collect(Collectors.toMap(TopicAdmin.Topic::name, TopicAdmin.Topic::id)));
    offsets.commitStarts(starts);
    planTopic.create();
    topics.existing(planTopic.name());
    planTopic.write(PLAN_KEY, stored.write());
    return stored;
  }

  private ValueInserter inserter(ScriptTopics topics) {
    return new ValueInserter(
        options, topics, new ControlTopic(names.insertsTopic(), options.client(), admin), clock);
  }

  private @Nullable StoredPlan storedPlan() {
    List<ConsumerRecord<byte[], byte[]>> records = planTopic.read(clock);
    return records.isEmpty() ? null : StoredPlan.read(records.get(records.size() - 1).value());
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
