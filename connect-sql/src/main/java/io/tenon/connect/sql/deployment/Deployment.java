package io.tenon.connect.sql.deployment;

import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.sql.runtime.TopicLimits;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a task needs to know of its script's cluster.
 *
 * @param stateId the ID of the plan topic. A reset deletes that topic, so local state of another ID
 *     is never to be used
 * @param topics the topics that must stay as they are while the task runs
 * @param tables the names of those whose rows are stored by partition
 * @param compactedSources the sources whose first offset can advance without the loss of a row
 * @param limits those of the topics that the script writes
 */
public record Deployment(
    ApplicationNames names,
    String clusterId,
    String stateId,
    List<TopicAdmin.Topic> topics,
    Set<String> tables,
    Set<String> compactedSources,
    Map<String, Integer> shufflePartitions,
    Map<String, TopicLimits> limits) {}
