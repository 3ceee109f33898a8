package io.tenon.connect.sql.deployment;

import io.tenon.connect.sql.physical.Fragment;
import java.util.HexFormat;

/**
 * The names of a connector's consumer group and internal topics.
 *
 * @param id the ID of the Streams application, with which every name starts
 */
public record ApplicationNames(String id) {
  private static final int LONGEST_NAME = 120;

  public static ApplicationNames of(String connector) {
    String legal = connector.replaceAll("[^A-Za-z0-9._-]", "_");
    return new ApplicationNames(
        "tenon-sql-"
            + (legal.equals(connector) && legal.length() <= LONGEST_NAME
                ? legal
                : legal.substring(0, Math.min(legal.length(), LONGEST_NAME))
                    + "-"
                    + HexFormat.of().toHexDigits(connector.hashCode())));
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
