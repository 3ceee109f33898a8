package io.tenon.connect.core.config;

import org.apache.kafka.common.config.ConfigException;

/**
 * A configuration error that names the option at fault. It never includes the option's value, which
 * may be a secret.
 */
public final class OptionException extends ConfigException {
  private static final long serialVersionUID = 1L;

  private final String option;
  private final String problem;

  public OptionException(String option, String problem) {
    super(option + ": " + problem);
    this.option = option;
    this.problem = problem;
  }

  /** Returns the same error for an enclosing configuration, in which the option has this prefix. */
  public OptionException under(String prefix) {
    return new OptionException(prefix + option, problem);
  }

  /** Returns the same error with text appended to its message. */
  public OptionException withAdvice(String advice) {
    return new OptionException(option, problem + advice);
  }

  public String option() {
    return option;
  }
}
