package io.tenon.connect.sql.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.format.RegisteredTypes;
import io.tenon.connect.sql.logical.LogicalPlan;
import io.tenon.connect.sql.physical.PhysicalPlan;
import io.tenon.connect.sql.topic.SchemaRequest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Checks, creates, revises and resets what a script keeps in its cluster. Every method can be
 * repeated after an {@link OutageException}.
 */
public final class Deployer {
  private static final byte[] PLAN_KEY = "plan".getBytes(UTF_8);

  private final SqlOptions options;
  private final TopicAdmin admin;
  private final Clock clock;
  private final ApplicationNames names;
  private final ControlTopic planTopic;
  private final InternalTopics internalTopics;

  /** Where the plan topic ended when {@link #isCurrent} last read it. */
  private long checkedEnd = -1;

  /** What a task may do to the cluster. */
  public enum Role {
    /** Task 0, at its start. It alone stores its script's plan. */
    REVISER,
    /**
     * Any other task, and task 0 once it has run. It waits until the stored plan is its script's.
     */
    FOLLOWER
  }

  public Deployer(SqlOptions options, TopicAdmin admin, Clock clock) {
    this.options = options;
    this.admin = admin;
    this.clock = clock;
    names = ApplicationNames.of(options.connector());
    planTopic = new ControlTopic(names.planTopic(), options.client(), admin);
    internalTopics = new InternalTopics(options, names, admin);
  }

  /**
   * Returns the options with the schemas of the sources that leave their columns out. A schema that
   * is stored with the plan is never asked for again, so every task has the same columns, whatever
   * versions the subject has gained. A follower gets null until task 0 has stored them all.
   */
  public @Nullable SqlOptions inferColumns(Role role) {
    List<SchemaRequest> requests = options.schemaRequests();
    Map<String, String> stored = requests.isEmpty() ? Map.of() : storedPlan().inferred();
    Map<String, String> schemas = new TreeMap<>();
    for (SchemaRequest request : requests) {
      String schema = stored.get(request.storedName());
      if (schema == null && role == Role.FOLLOWER) {
        return null;
      }
      schemas.put(
          request.storedName(), schema == null ? RegisteredTypes.fetch(request, options) : schema);
    }
    return options.withInferred(schemas);
  }

  /** Checks a script at its submission, and changes nothing. Throws {@link OptionException}. */
  public void check(LogicalPlan script) {
    ScriptTopics topics = new ScriptTopics(options, script, admin);
    topics.requireSources();
    topics.checkExisting();
    inserter(topics).check(script.insertedRows());
    requireSameTopics(new ScriptChange(options, script, storedPlan(), topics::isWhole));
  }

  /**
   * Makes the cluster ready for a task. It returns null while the stored plan is another script's,
   * and while a task of an earlier revision still runs.
   */
  public @Nullable Deployment deploy(LogicalPlan script, Role role) {
    ScriptTopics topics = new ScriptTopics(options, script, admin);
    topics.requireSources();
    StoredPlan stored = storedPlan();
    if (hasOtherColumns(stored)) {
      return null;
    }
    ScriptChange change = new ScriptChange(options, script, stored, topics::isWhole);
    if (change.isRevision() && role == Role.FOLLOWER) {
      return null;
    }
    requireSameTopics(change);
    topics.create();
    Map<StoredApplication, PhysicalPlan> plans = new LinkedHashMap<>(change.kept());
    PhysicalPlan added = change.addedPlan();
    if (added != null) {
      ApplicationNames next = names.numbered(stored.lastApplication() + 1);
      plans.put(
          new ApplicationSetup(options, admin, topics).create(next, change.added(), added), added);
    }
    if (role == Role.REVISER) {
      stored = store(stored, change.isRevision(), List.copyOf(plans.keySet()), topics);
    }
    int revision = stored.revision();
    if (revision > 0
        && groups(stored).anyMatch(group -> group.hasMemberOfOtherRevision(revision))) {
      return null;
    }
    plans.keySet().forEach(application -> requireSameSources(application, topics));
    if (role == Role.REVISER) {
      deleteObsolete(stored);
      inserter(topics).insert(script.insertedRows());
    }
    return deployment(stored, plans, topics);
  }

  /** Returns those of the script's applications that have been set up, and changes nothing. */
  public List<Application> applications(LogicalPlan script) {
    return new ScriptChange(options, script, storedPlan(), scan -> true)
        .kept().entrySet().stream()
            .map(kept -> application(kept.getKey(), kept.getValue(), topic -> false))
            .toList();
  }

  /**
   * Forgets all state, and keeps the results. The plan topic goes last, so a reset that is cut
   * short leaves a script that asks for another.
   */
  public void reset() {
    StoredPlan stored = storedPlan();
    groups(stored).forEach(ApplicationGroup::delete);
    stored.obsoleteTopics().forEach(internalTopics::delete);
    stored
        .applications()
        .forEach(each -> each.internalTopics().keySet().forEach(internalTopics::delete));
    internalTopics.delete(planTopic.name());
  }

  /**
   * Returns false if task 0 has stored a changed script since. Connect restarts the other tasks
   * too, but each when its own worker hears of the change. Throws if a topic has been replaced, or
   * if the keys of a table have moved between partitions.
   */
  public boolean isCurrent(Deployment deployment) {
    Map<String, TopicAdmin.Topic> current =
        admin.findAll(deployment.topics().stream().map(TopicAdmin.Topic::name).toList());
    // A change may delete topics, so the plan is read after them.
    long end = current.containsKey(planTopic.name()) ? planTopic.end() : checkedEnd;
    if (end != checkedEnd && storedPlan().revision() > deployment.revision()) {
      return false;
    }
    checkedEnd = end;
    // A broker creates a topic again if a task that has missed the change still writes to it.
    admin.findAll(deployment.obsoleteTopics()).keySet().forEach(internalTopics::delete);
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
    return true;
  }

  /** The plan may have been stored anew since {@link #inferColumns} read it. */
  private boolean hasOtherColumns(StoredPlan stored) {
    return options.inferred().entrySet().stream()
        .anyMatch(
            own ->
                !stored
                    .inferred()
                    .getOrDefault(own.getKey(), own.getValue())
                    .equals(own.getValue()));
  }

  private StoredPlan store(
      StoredPlan stored,
      boolean isRevision,
      List<StoredApplication> applications,
      ScriptTopics topics) {
    StoredPlan next =
        stored
            .with(
                stored.revision() + (isRevision ? 1 : 0),
                applications,
                isRevision
                    ? admin.findAll(stored.obsoleteTopics()).keySet()
                    : stored.obsoleteTopics())
            .withInferred(options.inferred());
    if (!next.equals(stored)) {
      planTopic.create();
      topics.existing(planTopic.name());
      planTopic.write(PLAN_KEY, next.write());
    }
    return next;
  }

  private void deleteObsolete(StoredPlan stored) {
    stored.obsoleteTopics().forEach(internalTopics::delete);
    IntStream.rangeClosed(1, stored.lastApplication())
        .filter(number -> stored.applications().stream().noneMatch(each -> each.number() == number))
        .forEach(number -> group(number).delete());
  }

  private Deployment deployment(
      StoredPlan stored, Map<StoredApplication, PhysicalPlan> plans, ScriptTopics topics) {
    TopicAdmin.Topic marker = topics.existing(planTopic.name());
    Stream<String> watched =
        Stream.concat(
            topics.names().stream(),
            plans.keySet().stream().flatMap(each -> each.internalTopics().keySet().stream()));
    return new Deployment(
        admin.call(client -> client.describeCluster().clusterId()),
        marker.id(),
        stored.revision(),
        plans.entrySet().stream()
            .map(each -> application(each.getKey(), each.getValue(), topics::isOnlyCompacted))
            .toList(),
        Stream.concat(Stream.of(marker), watched.map(topics::existing)).toList(),
        stored.obsoleteTopics(),
        plans.keySet().stream()
            .flatMap(each -> each.tables().keySet().stream())
            .collect(Collectors.toSet()),
        topics.names().stream().collect(Collectors.toMap(topic -> topic, topics::limits)));
  }

  private Application application(
      StoredApplication stored, PhysicalPlan plan, Predicate<String> isOnlyCompacted) {
    return new Application(
        names.numbered(stored.number()),
        plan,
        stored.firstEnds().keySet().stream().filter(isOnlyCompacted).collect(Collectors.toSet()),
        stored.firstEnds(),
        stored.shuffles());
  }

  /** A new topic in the place of a table's, or of an internal one, would lack the earlier rows. */
  private void requireSameTopics(ScriptChange change) {
    Map<String, String> ids = new TreeMap<>();
    for (StoredApplication application : change.kept().keySet()) {
      ids.putAll(application.internalTopics());
      ids.putAll(application.resultTables());
    }
    Map<String, TopicAdmin.Topic> current = admin.findAll(ids.keySet());
    ids.forEach(
        (name, id) -> {
          TopicAdmin.Topic topic = current.get(name);
          if (topic == null || !topic.id().equals(id)) {
            throw new OptionException(
                SqlOptions.SQL,
                "the topic "
                    + name
                    + " has been deleted, with what the script had written to it. To rebuild the"
                    + " statements that use it, give them new names. To start again, stop the"
                    + " connector and reset its offsets, or if it has been deleted, delete the"
                    + " topic "
                    + planTopic.name());
          }
        });
  }

  private void requireSameSources(StoredApplication application, ScriptTopics topics) {
    group(application.number()).requireOffsets(application.firstEnds().keySet());
    application
        .tables()
        .forEach((topic, partitions) -> requireSamePartitions(topics.existing(topic), partitions));
  }

  /** Returns the group of every application that there has been. */
  private Stream<ApplicationGroup> groups(StoredPlan stored) {
    return IntStream.rangeClosed(1, Math.max(1, stored.lastApplication())).mapToObj(this::group);
  }

  private ApplicationGroup group(int number) {
    return new ApplicationGroup(names.numbered(number), admin);
  }

  private ValueInserter inserter(ScriptTopics topics) {
    return new ValueInserter(
        options, topics, new ControlTopic(names.insertsTopic(), options.client(), admin), clock);
  }

  private StoredPlan storedPlan() {
    List<ConsumerRecord<byte[], byte[]>> records = planTopic.read(clock);
    return records.isEmpty()
        ? StoredPlan.NONE
        : StoredPlan.read(records.get(records.size() - 1).value());
  }

  private static void requireSamePartitions(TopicAdmin.Topic topic, int partitions) {
    if (topic.partitionCount() != partitions) {
      throw new MisconfigurationException(
          "the topic "
              + topic.name()
              + " has grown from "
              + partitions
              + " to "
              + topic.partitionCount()
              + " partitions, so a key of its table may have rows in two of them. Fill a new topic"
              + " with the table, as with a new snapshot, and run the script on that");
    }
  }
}
