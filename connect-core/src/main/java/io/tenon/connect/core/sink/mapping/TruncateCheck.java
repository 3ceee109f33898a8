package io.tenon.connect.core.sink.mapping;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.config.SourceTopics;
import io.tenon.connect.core.sink.config.TableResolver;
import io.tenon.connect.core.sink.config.TruncateMode;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Stops the task at a truncate whose right result the sink cannot reach. Such a truncate is not a
 * bad record, because every row that it leaves behind would be wrong.
 */
final class TruncateCheck {
  private static final String SKIP = TruncateMode.OPTION + "=false";
  private static final String APPLY_OR_SKIP =
      "; set "
          + TruncateMode.OPTION
          + "=true to remove all the table's rows, or "
          + SKIP
          + " to skip truncates";

  private final SinkOptions options;
  private final SourceTopics topics;
  private final TableResolver<RuntimeException> resolver;

  TruncateCheck(
      SinkOptions options, SourceTopics topics, TableResolver<RuntimeException> resolver) {
    this.options = options;
    this.topics = topics;
    this.resolver = resolver;
  }

  /** Throws {@link MisconfigurationException} unless the truncate may empty the table. */
  void require(BufferedRecord truncate, TableName name, TargetTable target) {
    String problem = obstacleInTable(truncate, target);
    if (problem == null && !topics.isOrdered(truncate.route.source(), truncate.offset)) {
      problem =
          "its topic has several partitions, and the sink cannot order them without the log"
              + " position in each event's source; have the converter parse the events and list"
              + " ToUpsert under stages, not transforms, or set "
              + SKIP
              + " to skip truncates";
    }
    if (problem == null && options.truncates() == TruncateMode.WHERE_CERTAIN) {
      String doubt = doubt(truncate, name, target.table());
      problem = doubt == null ? null : doubt + APPLY_OR_SKIP;
    }
    if (problem != null) {
      throw new MisconfigurationException(
          truncate.position()
              + ": the truncate cannot be applied to "
              + target.table().name()
              + ": "
              + problem);
    }
  }

  /** A store that only appends removes rows by deletes, which need a version like any other. */
  private @Nullable String obstacleInTable(BufferedRecord truncate, TargetTable target) {
    if (!options.store().deletesByAppending()) {
      return null;
    }
    Table.Versioning versioning = target.versioning();
    String otherwise = "run TRUNCATE TABLE yourself and set " + SKIP;
    if (versioning == null) {
      return "rows are only added to it; " + otherwise;
    } else if (!versioning.obstacleToDeletes().isEmpty()) {
      return versioning.obstacleToDeletes() + "; or " + otherwise;
    }
    return options.versionField().isEmpty() || truncate.logVersion() != null
        ? null
        : "it has no version at version.field="
            + options.versionField()
            + "; use version.field=source, or "
            + otherwise;
  }

  private @Nullable String doubt(BufferedRecord truncate, TableName name, Table table) {
    String topic = truncate.route.source().topic();
    if (!options.policy().of(true, true).deletes().areApplied() || options.rows().adds()) {
      return "the sink applies no deletes";
    } else if (!requireNonNull(truncate.truncated()).hasOwnTopic(topic)) {
      return "the topic is not named after the truncated table, so it may hold others";
    } else if (topics.routed(topic) == null) {
      return "the transforms choose a table for each record";
    }
    boolean predictable = truncate.route.topic().equals(topics.routed(topic));
    for (String other : topics.get()) {
      if (other.equals(topic) || isDebeziumsOwn(other, truncate)) {
        continue;
      }
      String routed = predictable ? topics.routed(other) : null;
      if (routed == null) {
        return "the transforms may send the topic " + other + " there too";
      } else if (resolver.leadsTo(routed, !routed.equals(other), name, table)) {
        return "the topic " + other + " is written there too";
      }
    }
    return null;
  }

  private static boolean isDebeziumsOwn(String topic, BufferedRecord truncate) {
    String prefix = requireNonNull(truncate.truncated()).connector();
    return topic.startsWith("__debezium-heartbeat.")
        || List.of(prefix, prefix + ".transaction", prefix + ".message").contains(topic);
  }
}
