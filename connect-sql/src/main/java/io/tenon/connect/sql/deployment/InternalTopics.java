package io.tenon.connect.sql.deployment;

import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.physical.Fragment;
import io.tenon.connect.sql.physical.PhysicalPlan;
import io.tenon.connect.sql.state.StateFormat;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * A script's shuffle and changelog topics. They are created before Streams starts, so that the
 * stored plan can hold their IDs. Streams would silently replace a deleted one with an empty one.
 */
final class InternalTopics {
  /**
   * Streams deletes a shuffle's records once they are merged, and a broker frees whole segments.
   */
  private static final int SHUFFLE_SEGMENT_BYTES = 50 << 20;

  private final ApplicationNames names;
  private final TopicAdmin admin;
  private final Optional<Short> replicas;

  InternalTopics(SqlOptions options, ApplicationNames names, TopicAdmin admin) {
    this.names = names;
    this.admin = admin;
    replicas =
        Optional.ofNullable(options.client().settings().get("replication.factor"))
            .map(
                stated ->
                    (Short)
                        ConfigDef.parseType(
                            "kafka.replication.factor", stated, ConfigDef.Type.SHORT));
  }

  /**
   * Creates the topics anew, and returns their IDs.
   *
   * @param partitions gives the number of partitions of a fragment's input
   */
  Map<String, String> replace(PhysicalPlan plan, ToIntFunction<Fragment> partitions) {
    Map<String, String> ids = new TreeMap<>();
    for (Fragment fragment : plan.fragments()) {
      int count = partitions.applyAsInt(fragment);
      for (String store : fragment.stores()) {
        ids.put(
            names.changelogTopic(store),
            replace(
                names.changelogTopic(store),
                count,
                Map.of(
                    TopicConfig.CLEANUP_POLICY_CONFIG,
                    TopicConfig.CLEANUP_POLICY_COMPACT,
                    TopicConfig.DELETE_RETENTION_MS_CONFIG,
                    Long.toString(LocalState.TOMBSTONE_RETENTION.toMillis()))));
      }
      if (fragment instanceof Fragment.ShuffleFragment merge) {
        String topic = names.shuffleTopic(merge.head().stateName());
        ids.put(
            topic,
            replace(
                topic,
                count,
                Map.of(
                    TopicConfig.CLEANUP_POLICY_CONFIG,
                    TopicConfig.CLEANUP_POLICY_DELETE,
                    TopicConfig.RETENTION_MS_CONFIG,
                    "-1",
                    TopicConfig.RETENTION_BYTES_CONFIG,
                    "-1",
                    TopicConfig.SEGMENT_BYTES_CONFIG,
                    Integer.toString(SHUFFLE_SEGMENT_BYTES))));
      }
    }
    return ids;
  }

  void delete(String topic) {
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

  private String replace(String name, int partitions, Map<String, String> own) {
    delete(name);
    Map<String, String> settings = new HashMap<>(own);
    settings.put(
        TopicConfig.MAX_MESSAGE_BYTES_CONFIG, Integer.toString(StateFormat.MAX_RECORD_BYTES));
    NewTopic topic = new NewTopic(name, Optional.of(partitions), replicas).configs(settings);
    return admin.call(client -> client.createTopics(List.of(topic)).topicId(name)).toString();
  }
}
