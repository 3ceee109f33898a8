package io.tenon.connect.core.plugin;

import org.apache.kafka.common.config.ConfigException;

/** A mistake in a configuration that knows the option at fault. It never repeats the value. */
public final class OptionException extends ConfigException {
  private static final long serialVersionUID = 1L;

  private final String option;

  public OptionException(String option, String problem) {
    super(option + ": " + problem);
    this.option = option;
  }

  public String option() {
    return option;
  }
}
