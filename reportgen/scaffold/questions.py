"""What only the authors can answer. It is commented out, so the report says that it is open until they do."""

QUESTIONS = """\
# compute: {hardware: }                     # What did the runs run on?

# remit:                                    # The report opens with this.
#   focus:                                  # learner: is it about the method? application: about fitness for a use?
#   motivation:                             # Why evaluate?
#   goal:                                   # What must be found out?
#   consumers:                              # Who will act on the answer?

# gaps:                                     # Answer in a sentence, or write {not_applicable: REASON}.
#   provenance:                             # Who made the data, did they consent, and were they paid?
#   social_responsibilities:                # Whose rights or privacy are touched, and were they consulted?
#   system_considerations:                  # What people and systems surround the model once it is in use?
#   interpretive_epistemics:                # Would two careful people give an item the same label?
#   disaggregated_analyses:                 # For which groups or inputs might it do worse?
#   incommensurables:                       # Which unlike benefits and harms does one number hide?
#   disparate_harms:                        # Which errors hurt most, and whom?
#   data_drifts:                            # How will the data in use differ from the test set?
"""
