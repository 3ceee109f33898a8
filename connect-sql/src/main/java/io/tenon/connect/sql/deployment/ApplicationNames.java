package io.tenon.connect.sql.deployment;

import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.physical.Fragment;

/**
 * The names of a connector's consumer group and internal topics.
 *
 * @param id the ID of the Streams application, with which every name starts
 */
public record ApplicationNames(String id) {
  public static ApplicationNames of(String connector) {
    return new ApplicationNames("tenon-sql-" + SqlOptions.inTopicName(connector));
  }

  public String shuffleTopic(String stateName) {
    return id + "-" + Fragment.shuffleTopic(stateName);
  }

  String changelogTopic(String stateName) {
    return id + "-" + stateName + "-changelog";
  }

  String planTopic() {
    return id + "-plan";
  }

  String insertsTopic() {
    return id + "-inserts";
  }
}
