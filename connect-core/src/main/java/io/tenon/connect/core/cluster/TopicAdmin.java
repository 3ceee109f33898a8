package io.tenon.connect.core.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * Asks a cluster about its topics through an admin client. A consumer could answer the same
 * questions, but it does not report an unreachable broker, and its requests queue behind its long
 * polls.
 */
public final class TopicAdmin implements AutoCloseable {
  private final ClientOptions options;
  private final Admin admin;

  /** A topic gets a new id when it is deleted and recreated. */
  public record Topic(String name, String id, int partitionCount) {
    public List<TopicPartition> partitions() {
      return IntStream.range(0, partitionCount)
          .mapToObj(number -> new TopicPartition(name, number))
          .toList();
    }
  }

  public TopicAdmin(ClientOptions options) {
    this.options = options;
    admin = options.admin();
  }

  /**
   * Runs a check at validation, and reports any failure to connect on the option that lists the
   * brokers.
   */
  public static void check(ClientOptions options, Consumer<TopicAdmin> check) {
    try (TopicAdmin brokers = new TopicAdmin(options)) {
      check.accept(brokers);
    } catch (OutageException | MisconfigurationException e) {
      throw new OptionException(options.serversOption(), String.valueOf(e.getMessage()));
    }
  }

  /** Classifies the failure of a Kafka client's request as a misconfiguration or an outage. */
  public static ConnectException classify(ClientOptions options, Throwable failure) {
    String silence = failure instanceof TimeoutException ? " does not answer" : "";
    String problem = "Kafka at " + options.servers() + silence + ": " + failure.getMessage();
    // Kafka has one message for an untrusted certificate, a wrong host name and a wrong protocol.
    if (failure instanceof SslAuthenticationException && failure.getCause() != null) {
      problem += ": " + failure.getCause().getMessage();
    }
    boolean lasting =
        failure instanceof AuthenticationException
            || failure instanceof AuthorizationException
            || failure instanceof InvalidTopicException
            || failure instanceof InvalidConfigurationException
            || failure instanceof InvalidReplicationFactorException
            || failure instanceof PolicyViolationException
            || failure instanceof UnsupportedVersionException;
    return lasting
        ? new MisconfigurationException(problem, failure)
        : new OutageException(problem, failure);
  }

  /** Null if there is no such topic. */
  public @Nullable Topic find(String name) {
    return findAll(List.of(name)).get(name);
  }

  /** Returns those of the topics that exist, by name, with one request. */
  public Map<String, Topic> findAll(Collection<String> names) {
    Map<String, Topic> topics = new HashMap<>();
    for (KafkaFuture<TopicDescription> answer :
        admin.describeTopics(names).topicNameValues().values()) {
      try {
        TopicDescription topic = await(answer);
        topics.put(
            topic.name(),
            new Topic(topic.name(), topic.topicId().toString(), topic.partitions().size()));
      } catch (OutageException e) {
        if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
          throw e;
        }
      }
    }
    return topics;
  }

  /** Throws {@link OptionException} if there is no such topic. */
  public Topic require(String name, String option) {
    Topic topic = find(name);
    if (topic == null) {
      throw new OptionException(option, "there is no topic " + name + " at " + options.servers());
    }
    return topic;
  }

  /** Creates a topic with the cluster's default partitions and replicas, unless it exists. */
  public void create(String name) {
    create(new NewTopic(name, Optional.empty(), Optional.empty()));
  }

  /** Creates a topic, unless it exists. */
  public void create(NewTopic topic) {
    try {
      if (find(topic.name()) == null) {
        await(admin.createTopics(List.of(topic)).all());
      }
    } catch (OutageException e) {
      if (!(e.getCause() instanceof TopicExistsException)) {
        throw e;
      }
    }
  }

  public Map<TopicPartition, Long> starts(Collection<TopicPartition> partitions) {
    return offsets(partitions, OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED);
  }

  /** With {@code READ_COMMITTED}, a partition ends where its first open transaction starts. */
  public Map<TopicPartition, Long> ends(
      Collection<TopicPartition> partitions, IsolationLevel level) {
    return offsets(partitions, OffsetSpec.latest(), level);
  }

  public Map<String, String> settings(String topic) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    Map<String, String> settings = new HashMap<>();
    await(admin.describeConfigs(List.of(resource)).values().get(resource))
        .entries()
        .forEach(entry -> settings.put(entry.name(), entry.value()));
    return settings;
  }

  /** Sends any other request, and classifies its failure. The cause is the client's exception. */
  public <T> T call(Function<Admin, KafkaFuture<T>> request) {
    return await(request.apply(admin));
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }

  /** A partition with no record at or after a timestamp gets the offset -1. */
  public Map<TopicPartition, Long> offsets(
      Collection<TopicPartition> partitions, OffsetSpec spec, IsolationLevel level) {
    return await(requestOffsets(partitions, spec, level));
  }

  /** Asks the same, and does not wait for the answer. */
  public KafkaFuture<Map<TopicPartition, Long>> requestOffsets(
      Collection<TopicPartition> partitions, OffsetSpec spec, IsolationLevel level) {
    Map<TopicPartition, OffsetSpec> questions = new HashMap<>();
    partitions.forEach(partition -> questions.put(partition, spec));
    return admin
        .listOffsets(questions, new ListOffsetsOptions(level))
        .all()
        .thenApply(
            answers -> {
              Map<TopicPartition, Long> offsets = new HashMap<>();
              answers.forEach((partition, found) -> offsets.put(partition, found.offset()));
              return offsets;
            });
  }

  /** Needs no timeout, since the admin client ends each call at its own deadline. */
  private <T> T await(@Nullable KafkaFuture<T> answer) {
    try {
      return requireNonNull(answer).get();
    } catch (ExecutionException e) {
      throw classify(options, requireNonNullElse(e.getCause(), e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConnectException("Interrupted while waiting for Kafka", e);
    }
  }
}
