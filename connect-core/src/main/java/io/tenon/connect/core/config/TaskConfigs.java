package io.tenon.connect.core.config;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The configurations of a connector's tasks: the connector's options, the task's number and the
 * number of tasks.
 */
public final class TaskConfigs {
  private static final String NUMBER = "tenon.task.number";
  private static final String COUNT = "tenon.task.count";

  private TaskConfigs() {}

  /**
   * Options keep their names, because a worker keeps a secret out of its config topic only under
   * the option's original name.
   */
  public static List<Map<String, String>> of(Map<String, String> connector, int tasks) {
    List<Map<String, String>> configs = new ArrayList<>();
    for (int task = 0; task < tasks; task++) {
      Map<String, String> config = new HashMap<>(connector);
      config.put(NUMBER, Integer.toString(task));
      config.put(COUNT, Integer.toString(tasks));
      configs.add(config);
    }
    return configs;
  }

  public static String connectorName(Map<String, String> config) {
    return config.getOrDefault("name", "sink");
  }

  /** Returns the task's number, counted from 0. */
  public static int number(Map<String, String> task) {
    return Integer.parseInt(task.getOrDefault(NUMBER, "0"));
  }

  public static int count(Map<String, String> task) {
    return Integer.parseInt(task.getOrDefault(COUNT, "1"));
  }
}
