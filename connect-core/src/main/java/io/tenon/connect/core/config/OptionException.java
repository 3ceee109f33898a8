package io.tenon.connect.core.config;

import org.apache.kafka.common.config.ConfigException;

/** A mistake in a configuration that knows the option at fault. It never repeats the value. */
public final class OptionException extends ConfigException {
  private static final long serialVersionUID = 1L;

  private final String option;
  private final String problem;

  public OptionException(String option, String problem) {
    super(option + ": " + problem);
    this.option = option;
    this.problem = problem;
  }

  /** The same mistake, in a configuration that holds this one's options under a prefix. */
  public OptionException under(String prefix) {
    return new OptionException(prefix + option, problem);
  }

  /** The same mistake, with more text at the end of its message. */
  public OptionException withAdvice(String advice) {
    return new OptionException(option, problem + advice);
  }

  public String option() {
    return option;
  }
}
