// Package iptables reads and changes the packet filter through iptables and ip6tables.
//
// One iptables-save answers for all rules that are in place. Before a rule is added, iptables -C has the last word.
package iptables

import "gosalt/modules"

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[Version]("iptables.version", "Returns the version of iptables."),
		modules.Define[BuildRule]("iptables.build_rule", "Returns the arguments of iptables for a rule's keywords."),
		modules.Define[GetRules]("iptables.get_rules", "Describes the rules in force, by table and chain."),
		modules.Define[GetSavedRules]("iptables.get_saved_rules", "Describes the saved rules, by table and chain."),
		modules.Define[GetPolicy]("iptables.get_policy", "Returns a chain's policy."),
		modules.Define[GetSavedPolicy]("iptables.get_saved_policy", "Returns a chain's saved policy."),
		modules.Define[Check]("iptables.check", "Reports whether a chain has a rule."),
		modules.Define[CheckChain]("iptables.check_chain", "Reports whether a chain exists."),
		modules.Define[Append]("iptables.append", "Adds a rule at the end, and reports whether it was missing."),
		modules.Define[Insert]("iptables.insert", "Adds a rule at a position. Returns false if it was there."),
		modules.Define[Delete]("iptables.delete", "Removes a rule."),
		modules.Define[Flush]("iptables.flush", "Removes the rules of a chain or a table."),
		modules.Define[NewChain]("iptables.new_chain", "Creates a chain."),
		modules.Define[DeleteChain]("iptables.delete_chain", "Removes a chain that is empty."),
		modules.Define[SetPolicy]("iptables.set_policy", "Sets a chain's policy."),
		modules.Define[Save]("iptables.save", "Writes the rules in force to the file that a boot restores."),
	}
}
